package io.tidewater.sinks.partial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** Rows of a key, a version and three texts, written as {@code 1@5 a=x b=null}. */
final class TextRows {
  static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "a", Types.StringType.get()),
          optional(4, "b", Types.StringType.get()),
          optional(5, "_extra", Types.StringType.get()));

  private TextRows() {}

  static Change partial(String text) {
    return new Change.Partial(row(text), lacking(text, "a", "b", "_extra"));
  }

  static Change whole(String text) {
    return new Change.Upsert(row(text));
  }

  static Change delete(String text) {
    return new Change.Delete(row(text));
  }

  /** Its receipt is its text. */
  static Change patch(String text) {
    return new Change.Patch(
        row(text), Change.DECLARED_SCHEMA, lacking(text, "a", "b"), text.getBytes(UTF_8));
  }

  /** The table's rows, without their nulls. */
  static List<String> in(Table table) {
    return TestTables.rows(table).stream().map(TextRows::describe).sorted().toList();
  }

  static String describe(Record row) {
    return row.get(0)
        + "@"
        + row.get(1)
        + row.struct().fields().stream()
            .skip(2)
            .filter(
                column ->
                    !VersionsColumn.is(column)
                        && !MetadataColumns.isMetadataColumn(column.name())
                        && row.getField(column.name()) != null)
            .map(column -> " " + column.name() + "=" + row.getField(column.name()))
            .collect(Collectors.joining());
  }

  static RowData row(String text) {
    String[] words = text.split("[ @]", -1);
    GenericRowData row =
        GenericRowData.of(Long.valueOf(words[0]), Long.valueOf(words[1]), null, null, null);
    for (int i = 2; i < words.length; i++) {
      String[] pair = words[i].split("=", -1);
      row.setField(
          SinkLayout.position(SCHEMA, pair[0]),
          pair[1].equals("null") ? null : StringData.fromString(pair[1]));
    }
    return row;
  }

  private static List<Integer> lacking(String text, String... columns) {
    return Stream.of(columns)
        .filter(name -> !text.contains(" " + name + "="))
        .map(name -> SinkLayout.position(SCHEMA, name))
        .toList();
  }
}
