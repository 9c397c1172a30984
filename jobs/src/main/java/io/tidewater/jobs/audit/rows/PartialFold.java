package io.tidewater.jobs.audit.rows;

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
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Folds one key's partial updates, oldest first. Where the records leave several values open for a
 * column, and the stored one is among them, it takes that.
 */
final class PartialFold {
  /**
   * What all keys of a table share.
   *
   * @param columns the field ids of each top-level column and its parts, by the column's
   * @param switchedAt a record from before this may have been taken as a whole row, or as a part
   * @param isComplete whether Kafka still has every record that the table has taken
   * @param forgottenBefore a delete that was sent before this may have lost its tombstone
   */
  record Setting(
      RowKeys keys,
      Map<Integer, Set<Integer>> columns,
      Instant switchedAt,
      boolean isComplete,
      Instant forgottenBefore) {}

  /** What is known of one column. A value is the texts of its parts, and a null has none. */
  private static final class Folded {
    final Map<Integer, String> stored;
    Map<Integer, String> expected = Map.of();
    boolean mayBeAsStored;

    /** Whether the stored value is one that it has had, and so not an unknown record's. */
    boolean isAccountedFor;

    Folded(Map<Integer, String> stored, boolean isComplete) {
      this.stored = stored;
      this.mayBeAsStored = stored.isEmpty() || !isComplete;
      this.isAccountedFor = stored.isEmpty() || isComplete;
    }

    void set(Map<Integer, String> value) {
      expected = value;
      mayBeAsStored = false;
      allow(value);
    }

    void allow(Map<Integer, String> value) {
      if (value.equals(stored)) {
        mayBeAsStored = true;
        isAccountedFor = true;
      }
    }

    Map<Integer, String> nearest() {
      return mayBeAsStored || !isAccountedFor ? stored : expected;
    }
  }

  private final Setting setting;
  private final Map<Integer, Folded> columns = new HashMap<>();

  /** An erasure removes a merged row with all its values, some of which are from later versions. */
  private boolean followsErased;

  PartialFold(Setting setting, TextRow stored) {
    this.setting = setting;
    setting.columns.forEach(
        (id, parts) -> columns.put(id, new Folded(valueIn(stored, parts), setting.isComplete)));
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
      columns
          .values()
          .forEach(lasts ? column -> column.set(Map.of()) : column -> column.allow(Map.of()));
      followsErased &= !lasts;
      return version.cells();
    }
    boolean isErased = version.kind() != RowVersion.Kind.ROW;
    boolean isBeforeSwitch = !sentAt.isAfter(setting.switchedAt);
    followsErased |= isErased;
    Set<Integer> lacking = Set.copyOf(version.unchanged());
    Map<Integer, String> whole = new HashMap<>();
    setting.columns.forEach(
        (id, parts) -> {
          Folded column = Objects.requireNonNull(columns.get(id));
          Map<Integer, String> value = valueIn(version.cells(), parts);
          boolean mayBeNullOrAbsent = isBeforeSwitch && value.isEmpty();
          boolean isCarried = !lacking.contains(id) && !mayBeNullOrAbsent;
          if (isCarried && isSure && !isErased) {
            column.set(value);
          } else if (isCarried || mayBeNullOrAbsent) {
            column.allow(value);
          }
          if (followsErased) {
            column.allow(Map.of());
          }
          whole.putAll(isCarried ? value : column.nearest());
        });
    return isErased ? version.cells() : new TextRow(whole);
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
