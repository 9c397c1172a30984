package io.tidewater.jobs.audit.rows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.audit.values.ExtraColumnText;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a table of partial updates gained later. A merged row's offset is only that of
 * its newest record, so it cannot say whether a value is from before its column. But the value's
 * field is then in {@code _extra}, if the table keeps that.
 */
final class LaterMergedColumns {
  private final Set<Integer> later;
  private final @Nullable NestedField extra;

  /** The record's top-level field that each is read from, if it is read from one. */
  private final Map<Integer, String> fields = new HashMap<>();

  /** Takes the field ids of the later columns, and of the later parts of columns. */
  LaterMergedColumns(
      RowShape shape, Schema table, Set<Integer> later, @Nullable NestedField extra) {
    this.later = later;
    this.extra = extra;
    for (NestedField column : table.columns()) {
      Column read =
          shape.readColumns().stream()
              .filter(each -> each.name().equals(column.name()))
              .findFirst()
              .orElse(null);
      if (read == null
          ? !shape.computation().computes(column.name())
          : read.part() == RecordPart.VALUE) {
        TypeUtil.indexById(Types.StructType.of(column)).keySet().stream()
            .filter(later::contains)
            .forEach(id -> fields.put(id, read == null ? column.name() : read.from().get(0)));
      }
    }
  }

  /** Whether the row may lack the wanted text only because a value is older than its column. */
  boolean explain(int id, @Nullable String wanted, TextRow stored) {
    String kept = extra == null ? null : stored.get(extra);
    if (extra != null && id == extra.fieldId()) {
      return !fields.isEmpty() && others(wanted).equals(others(kept));
    }
    String field = fields.get(id);
    return later.contains(id)
        && !stored.texts().containsKey(id)
        && (extra == null || field == null || !ExtraColumnText.of(List.of(field), kept).isEmpty());
  }

  private JsonNode others(@Nullable String text) {
    ObjectNode others = ExtraColumnText.fields(text);
    others
        .properties()
        .removeIf(field -> fields.values().stream().anyMatch(field.getKey()::equalsIgnoreCase));
    return others;
  }
}
