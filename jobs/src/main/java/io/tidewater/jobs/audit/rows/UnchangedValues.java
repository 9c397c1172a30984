package io.tidewater.jobs.audit.rows;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.audit.values.ExtraColumnText;
import io.tidewater.jobs.audit.values.RecordOrigin;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.TextRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Follows one key's versions, oldest first, to fill in the values that a change left out. */
final class UnchangedValues {
  private final RowKeys keys;
  private final RowComparison columns;
  private final TextRow stored;

  /** The newest text of each field. A field that is null there has no entry. */
  private final Map<Integer, String> latest = new HashMap<>();

  /** The fields in which a version since the last sure, whole one agrees with the stored row. */
  private final Set<Integer> onceAsStored = new HashSet<>();

  /** Each text that {@code _extra} has had since then, with an empty object for a null. */
  private final Set<String> extras = new HashSet<>();

  private @Nullable RecordOrigin previous;
  private boolean isInTurn;
  private boolean hasUnknownPast;

  /** Whether the table may lack a version that has come since the last whole one. */
  private boolean isInDoubt;

  UnchangedValues(RowKeys keys, RowComparison columns, TextRow stored, boolean hasUnknownPast) {
    this.keys = keys;
    this.columns = columns;
    this.stored = stored;
    this.hasUnknownPast = hasUnknownPast;
    this.isInTurn = !keys.mayRevisitInstants();
  }

  /**
   * The row that the next version gives. Where several are right, the nearest to the stored one.
   */
  TextRow complete(RowVersion version) {
    RecordOrigin origin = keys.origin(version.cells());
    isInTurn &=
        version.fate() == RowVersion.Fate.APPLIED
            && (previous == null
                || (origin != null
                    && origin.log().equals(previous.log())
                    && origin.offset() > previous.offset()));
    previous = origin;
    hasUnknownPast |=
        version.kind() == RowVersion.Kind.ERASED
            || version.kind() == RowVersion.Kind.ERASED_VERSION;
    if (version.fate() == RowVersion.Fate.UNSURE) {
      isInDoubt = true;
    } else if (version.unchanged().isEmpty()) {
      isInDoubt = false;
      onceAsStored.clear();
      extras.clear();
    }
    Map<Integer, String> whole = new HashMap<>(version.cells().texts());
    for (int column : version.unchanged()) {
      // A job takes the value from the newest version that has arrived, and never leaves it null.
      boolean isUnknown =
          hasUnknownPast
              && (!isInTurn || !hasValue(latest, column))
              && hasValue(stored.texts(), column);
      carryExtra(column, isUnknown, whole);
      for (int id : columns.partsOf(column)) {
        boolean asStored = isUnknown || (isInDoubt && onceAsStored.contains(id));
        String text = asStored ? stored.texts().get(id) : latest.get(id);
        whole.compute(id, (same, marker) -> text);
      }
    }
    Set<Integer> fields = new HashSet<>(whole.keySet());
    fields.addAll(latest.keySet());
    for (int id : fields) {
      if (Objects.equals(whole.get(id), stored.texts().get(id))) {
        onceAsStored.add(id);
      }
    }
    NestedField extra = columns.extra();
    if (extra != null) {
      extras.add(whole.getOrDefault(extra.fieldId(), "{}"));
    }
    latest.clear();
    latest.putAll(whole);
    return new TextRow(whole);
  }

  /** What {@code _extra} holds of an unchanged column goes with it. */
  private void carryExtra(int column, boolean isUnknown, Map<Integer, String> whole) {
    NestedField extra = columns.extra();
    if (extra == null) {
      return;
    }
    List<String> names = columns.namesOf(column);
    ObjectNode inStored = keptOf(stored.texts(), column);
    boolean asStored =
        isUnknown
            || (isInDoubt
                && extras.stream()
                    .anyMatch(text -> ExtraColumnText.of(names, text).equals(inStored)));
    ObjectNode kept = asStored ? inStored : keptOf(latest, column);
    if (!kept.isEmpty()) {
      whole.compute(
          extra.fieldId(), (id, own) -> ExtraColumnText.fields(own).setAll(kept).toString());
    }
  }

  private boolean hasValue(Map<Integer, String> row, int column) {
    return row.containsKey(column) || !keptOf(row, column).isEmpty();
  }

  private ObjectNode keptOf(Map<Integer, String> row, int column) {
    NestedField extra = columns.extra();
    return ExtraColumnText.of(
        columns.namesOf(column), extra == null ? null : row.get(extra.fieldId()));
  }
}
