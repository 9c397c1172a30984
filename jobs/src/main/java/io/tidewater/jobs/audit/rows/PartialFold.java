package io.tidewater.jobs.audit.rows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.audit.values.ExtraColumnText;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.RecordedUpdates;
import io.tidewater.sinks.model.VersionsColumn;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Folds one key's partial updates, oldest first. Where the records leave several values open for a
 * column, and the stored one is among them, it takes that.
 */
final class PartialFold {
  /**
   * What all keys of a table share.
   *
   * @param columns the field ids of each top-level column and its parts, by the column's
   * @param comparison knows {@code _extra}, and the names of the columns in it
   * @param isPartial whether the pipeline takes partial updates today
   * @param switchedAt a record from before this may have been taken as a whole row, or as a part
   * @param isComplete whether Kafka still has every record that the table has taken
   * @param forgottenBefore a delete that was sent before this may have lost its tombstone
   */
  record Setting(
      RowKeys keys,
      Map<Integer, Set<Integer>> columns,
      RowComparison comparison,
      boolean isPartial,
      Instant switchedAt,
      boolean isComplete,
      Instant forgottenBefore) {}

  private final Setting setting;
  private final @Nullable NestedField extra;

  /** A value is the texts of its parts, and a null has none. */
  private final Map<Integer, FoldedValue<Map<Integer, String>>> columns = new HashMap<>();

  /** Each field of {@code _extra} has a version of its own. */
  private final Map<String, FoldedValue<JsonNode>> fields = new HashMap<>();

  /** An erasure removes a merged row with all its values, some of which are from later versions. */
  private boolean followsErased;

  PartialFold(Setting setting, TextRow stored) {
    this.setting = setting;
    this.extra = setting.comparison.extra();
    setting.columns.forEach(
        (id, parts) -> {
          if (extra == null || id != extra.fieldId()) {
            columns.put(
                id, new FoldedValue<>(valueIn(stored, parts), Map.of(), setting.isComplete));
          }
        });
    fieldsIn(stored).forEachEntry((name, value) -> fields.put(name, field(value)));
  }

  /** The {@link Setting#columns} of a table; none if it has only ever taken whole rows. */
  static Map<Integer, Set<Integer>> columnsOf(Pipeline pipeline, Table table) {
    if (!pipeline.target().rows().isPartial() && RecordedUpdates.switchedAt(table).isEmpty()) {
      return Map.of();
    }
    return VersionsColumn.without(table.schema()).columns().stream()
        .collect(
            Collectors.toMap(
                NestedField::fieldId,
                column -> TypeUtil.indexById(Types.StructType.of(column)).keySet()));
  }

  /** The row that the key has at its next version. */
  TextRow complete(RowVersion version) {
    Instant sentAt = setting.keys.sentAt(version.cells());
    boolean isSure = version.fate() != RowVersion.Fate.UNSURE;
    if (version.kind() == RowVersion.Kind.DELETE) {
      boolean lasts = isSure && !sentAt.isBefore(setting.forgottenBefore);
      Stream.concat(columns.values().stream(), fields.values().stream())
          .forEach(value -> value.delete(lasts));
      followsErased &= !lasts;
      return version.cells();
    }
    boolean isErased = version.kind() != RowVersion.Kind.ROW;
    followsErased |= isErased;
    var doubts =
        new FoldedValue.Doubts(
            !isSure || isErased,
            !sentAt.isAfter(setting.switchedAt),
            !setting.isPartial,
            followsErased);
    Set<Integer> lacking = Set.copyOf(version.unchanged());
    Map<Integer, String> whole = new HashMap<>();
    columns.forEach(
        (id, column) -> {
          Map<Integer, String> value =
              valueIn(version.cells(), Objects.requireNonNull(setting.columns.get(id)));
          whole.putAll(column.next(lacking.contains(id) ? null : value, doubts));
        });
    if (extra != null) {
      ObjectNode merged = nextFields(version.cells(), lacking, doubts);
      if (!merged.isEmpty()) {
        whole.put(extra.fieldId(), merged.toString());
      }
    }
    return isErased ? version.cells() : new TextRow(whole);
  }

  /** A field that has a column's name goes with that column. Only a whole row clears the others. */
  private ObjectNode nextFields(TextRow record, Set<Integer> lacking, FoldedValue.Doubts doubts) {
    ObjectNode own = fieldsIn(record);
    own.forEachEntry(
        (name, value) -> fields.computeIfAbsent(name, unused -> field(MissingNode.getInstance())));
    ObjectNode merged = own.objectNode();
    fields.forEach(
        (name, field) -> {
          Integer column = setting.comparison.columnNamed(name);
          boolean isCarried =
              own.has(name) || (column == null ? !setting.isPartial : !lacking.contains(column));
          JsonNode value = field.next(isCarried ? own.path(name) : null, doubts);
          if (!value.isMissingNode()) {
            merged.set(name, value);
          }
        });
    return merged;
  }

  private FoldedValue<JsonNode> field(JsonNode stored) {
    return new FoldedValue<>(stored, MissingNode.getInstance(), setting.isComplete);
  }

  private ObjectNode fieldsIn(TextRow row) {
    return ExtraColumnText.fields(extra == null ? null : row.get(extra));
  }

  private static Map<Integer, String> valueIn(TextRow row, Set<Integer> parts) {
    Map<Integer, String> value = new HashMap<>();
    for (int id : parts) {
      String text = row.texts().get(id);
      if (text != null) {
        value.put(id, text);
      }
    }
    return value;
  }
}
