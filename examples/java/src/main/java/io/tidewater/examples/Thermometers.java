package io.tidewater.examples;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.watermarks.FutureGuard;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/** Keeps each sensor's latest temperature. Bad and late records are copied to side topics. */
public final class Thermometers {
  private static final List<String> TOPICS = List.of("temperatures");
  private static final RowShape SHAPE =
      new RowShape(
          List.of(
              Column.of("sensor", Simple.STRING),
              Column.of("celsius", Simple.DOUBLE),
              Column.of("at", Simple.TIMESTAMPTZ)),
          RowShape.UnknownFields.IGNORE,
          /* eventTime= */ "at",
          /* key= */ List.of("sensor"),
          /* orderBy= */ List.of("at"),
          /* required= */ Set.of("celsius"),
          /* deletes= */ null);

  private Thermometers() {}

  /** Needs checkpoints, and a table {@code lab.temperatures} of sensor, fahrenheit and at. */
  public static void addTo(
      StreamExecutionEnvironment flink, KafkaAccess kafka, Map<String, String> catalog) {
    var format = new JsonFormat(SHAPE, new FutureGuard(Duration.ofHours(1)));
    var time = new WatermarkPolicy(Duration.ofSeconds(30), Duration.ofMinutes(1));
    var source = TopicSource.builder(kafka, TOPICS, format).watermarks(time).build();
    var dead = SideTopic.ensure(kafka, "temperatures.dead", TOPICS);
    var late = SideTopic.ensure(kafka, "temperatures.late", TOPICS);
    var table = TableSink.builder(catalog, "lab.temperatures").key("sensor").orderBy("at").build();

    var readings = source.addTo(flink, "source");
    table.write(
        readings
            .process(new LateSplit(LateRule.BEHIND_WATERMARK), readings.getType())
            .transform("Side topics", readings.getType(), new SideTopics(dead, late))
            .flatMap(Thermometers::toFahrenheit, table.changeType()));
  }

  // Late rows are written too: the sink keeps whichever is a sensor's newest.
  private static void toFahrenheit(Reading reading, Collector<Change> out) {
    if (reading instanceof Reading.Row event) {
      RowData row = event.row();
      double fahrenheit = row.getDouble(1) * 9 / 5 + 32;
      RowData converted = GenericRowData.of(row.getString(0), fahrenheit, row.getTimestamp(2, 6));
      out.collect(new Change.Upsert(converted));
    }
  }
}
