package io.tidewater.benchmarks.events;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Each driver reports every four seconds. One report in ten changes places with the next. */
public record Locations(int keys, int count) implements Events {
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "driver_id", Types.StringType.get()),
          optional(2, "lat", Types.DoubleType.get()),
          optional(3, "lon", Types.DoubleType.get()),
          optional(4, "speed", Types.IntegerType.get()),
          optional(5, "seen_at", Types.TimestampType.withZone()));

  @Override
  public String topic() {
    return "locations-" + keys + "-" + count;
  }

  @Override
  public Schema columns() {
    return COLUMNS;
  }

  @Override
  public int keyOf(int event) {
    return event % keys;
  }

  @Override
  public long versionOf(int event) {
    int round = event / keys;
    return Values.pick(10, keyOf(event), round / 2) == 0 ? round ^ 1 : round;
  }

  @Override
  public List<Object> row(int event) {
    return List.of(
        Values.uuid(keyOf(event)),
        (59_000_000 + Values.pick(1_000_000, event, 1)) / 1e6,
        (10_000_000 + Values.pick(1_000_000, event, 2)) / 1e6,
        Values.pick(120, event, 3),
        Values.time(4000 * versionOf(event) + keyOf(event) % 4000));
  }
}
