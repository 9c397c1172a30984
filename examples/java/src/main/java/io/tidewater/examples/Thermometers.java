package io.tidewater.examples;

import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.streams.TableStream;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Keeps each sensor's latest temperature. After a crash, it resumes from its table. */
public final class Thermometers {
  static final String TABLE = "lab.temperatures";

  private Thermometers() {}

  /** Adds the job to an environment that has checkpoints on. */
  public static void addTo(
      StreamExecutionEnvironment flink, KafkaAccess kafka, Map<String, String> catalog) {
    RowShape shape =
        RowShape.builder()
            .column("sensor", Simple.STRING)
            .requiredColumn("celsius", Simple.DOUBLE)
            .column("at", Simple.TIMESTAMPTZ)
            .eventTime("at")
            .key("sensor")
            .build();

    TableStream.builder(kafka, List.of("temperatures"), shape)
        .watermarks(new WatermarkPolicy(Duration.ofSeconds(30), Duration.ofMinutes(1)))
        .deadLetters("temperatures.dead")
        .lateEvents("temperatures.late")
        .filter(row -> !row.getString("sensor").startsWith("test-"))
        .map("fahrenheit", Simple.DOUBLE, row -> row.getDouble("celsius") * 9 / 5 + 32)
        .drop("celsius")
        .into(catalog, TABLE)
        .addTo(flink);
  }
}
