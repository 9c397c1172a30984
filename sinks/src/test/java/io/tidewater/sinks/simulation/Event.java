package io.tidewater.sinks.simulation;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.internal.write.TableWriter;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** A change to a key, and the row that it gives. No two differ and share a version. */
record Event(Key key, long version, int day, String value, boolean isDelete) implements Logged {

  static final Schema SCHEMA =
      new Schema(
          required(1, "region", Types.StringType.get()),
          required(2, "id", Types.LongType.get()),
          optional(3, "version", Types.LongType.get()),
          optional(4, "day", Types.IntegerType.get()),
          optional(5, "value", Types.StringType.get()));

  record Key(String region, long id) {}

  static Event of(Record row) {
    return new Event(
        new Key(row.get(0, String.class), row.get(1, Long.class)),
        row.get(2, Long.class),
        row.get(3, Integer.class),
        row.get(4, String.class),
        false);
  }

  @Override
  public void sendTo(TableWriter writer) {
    if (isDelete) {
      writer.delete(toRow(), Change.DECLARED_SCHEMA);
    } else {
      writer.upsert(toRow(), Change.DECLARED_SCHEMA);
    }
  }

  @Override
  public RowData toRow() {
    return GenericRowData.of(
        StringData.fromString(key.region),
        key.id,
        version,
        isDelete ? null : day,
        isDelete ? null : StringData.fromString(value));
  }

  Event edited() {
    return new Event(key, version, day, value + "+", false);
  }
}
