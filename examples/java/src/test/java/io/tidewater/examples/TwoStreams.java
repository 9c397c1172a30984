package io.tidewater.examples;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.streams.TableStream;
import io.tidewater.streams.functions.StreamRow;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The example beside a stream that appends, in whose table a repeated record would show. */
public final class TwoStreams {
  static final String LOG = "lab.log";
  static final String BUGGY = "buggy";

  private TwoStreams() {}

  /** Takes the brokers, the warehouse, and whether the map has a bug. */
  public static void main(String[] args) throws Exception {
    var kafka = new KafkaAccess(args[0], Map.of());
    var catalog = Map.of("type", "hadoop", "warehouse", args[1]);
    boolean hasBug = args[2].equals(BUGGY);
    var flink =
        StreamExecutionEnvironment.createLocalEnvironment(
            2, Configuration.fromMap(RunThermometers.FLINK));
    Thermometers.addTo(flink, kafka, catalog);
    RowShape shape =
        RowShape.builder().column("sensor", Simple.STRING).column("celsius", Simple.DOUBLE).build();
    TableStream.builder(kafka, List.of("temperatures"), shape)
        .map("degrees", Simple.LONG, row -> degrees(row, hasBug))
        .filter(row -> row.getLong("degrees") != 0)
        .partitionBy(spec -> spec.bucket("sensor", 2))
        .into(catalog, LOG)
        .addTo(flink);
    flink.execute();
  }

  private static long degrees(StreamRow row, boolean hasBug) throws BadValueException {
    if (hasBug && row.getString("sensor").equals(BUGGY)) {
      throw new IllegalStateException("a bug in the map");
    }
    if (row.getDouble("celsius") > 35) {
      throw new BadValueException("it is too hot");
    }
    return Math.round(row.getDouble("celsius"));
  }
}
