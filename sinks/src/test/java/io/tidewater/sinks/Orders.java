package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** The smallest keyed rows: a number and its version. */
final class Orders {
  static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()), optional(2, "version", Types.LongType.get()));

  private Orders() {}

  static RowData row(long key, long version) {
    return GenericRowData.of(key, version);
  }

  static RowData delete(long key, long version) {
    return GenericRowData.ofKind(RowKind.DELETE, key, version);
  }

  /** The table's rows as {@code key@version}, sorted. */
  static List<String> in(Table table) {
    return TestTables.rows(table).stream()
        .map(row -> row.get(0) + "@" + row.get(1))
        .sorted()
        .toList();
  }
}
