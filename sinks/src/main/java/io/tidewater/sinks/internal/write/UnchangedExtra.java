package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.model.TableColumns;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Carries what {@code _extra} holds of an unchanged column from one version to the next. */
final class UnchangedExtra {
  private final RowForm form;
  private final Table table;
  private final @Nullable NestedField extra;
  private @Nullable Schema written;

  UnchangedExtra(RowForm form, Table table) {
    this.form = form;
    this.table = table;
    this.extra = ExtraFields.columnIn(form.columns());
  }

  /** Whether a patch must read this column of the previous version, besides those it lacks. */
  boolean needs(NestedField column) {
    return column.equals(extra);
  }

  /** Whether the row has a value for each of these columns, there or in {@code _extra}. */
  boolean hasValues(RowData row, Set<Integer> columns) {
    return columns.stream()
        .allMatch(id -> !form.hasNullIn(row, Set.of(id)) || !kept(row, id).isEmpty());
  }

  /** The patch, with the previous version's values of these columns. */
  RowData combine(RowData patch, RowData previous, Set<Integer> unchanged) {
    GenericRowData row = form.combine(patch, previous, unchanged);
    if (text(previous) == null) {
      return row;
    }
    Map<String, String> fields = ExtraFields.of(text(patch));
    int own = fields.size();
    unchanged.forEach(id -> fields.putAll(kept(previous, id)));
    if (fields.size() > own) {
      row.setField(
          position(), StringData.fromString("{" + String.join(",", fields.values()) + "}"));
    }
    return row;
  }

  private Map<String, String> kept(RowData row, int column) {
    String text = text(row);
    return text == null ? Map.of() : ExtraFields.of(text, namesOf(column));
  }

  /** Another engine may have renamed the column, while its field keeps the name. */
  private List<String> namesOf(int column) {
    if (written == null) {
      written = TableColumns.of(table, new Schema()).known();
    }
    return Stream.of(form.columns(), written)
        .map(schema -> schema.asStruct().field(column))
        .filter(Objects::nonNull)
        .map(NestedField::name)
        .toList();
  }

  private @Nullable String text(RowData row) {
    return extra == null || row.isNullAt(position()) ? null : row.getString(position()).toString();
  }

  private int position() {
    return form.columns().columns().indexOf(extra);
  }
}
