package io.tidewater.sinks.internal.merge;

import io.tidewater.sinks.internal.merge.VersionedRow.Field;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Each column holds the value of the highest version that carried it, and a delete carries nothing
 * to all of them. That is a maximum, so order and repeats do not matter.
 */
public final class MergeRule {
  private final MergedColumns columns;

  public MergeRule(MergedColumns columns) {
    this.columns = columns;
  }

  /** Returns the held row itself if the other adds nothing to it. */
  public VersionedRow merge(@Nullable VersionedRow held, VersionedRow other) {
    if (held == null) {
      return other;
    }
    @Nullable Object[] values = held.values().clone();
    byte[][] versions = held.versions().clone();
    boolean takes = false;
    boolean keeps = !held.fields().isEmpty();
    for (int i = 0; i < values.length; i++) {
      int order = Arrays.compareUnsigned(other.versions()[i], versions[i]);
      if (order == 0 && held.carries(i)) {
        order = tie(held, other, columns.compare(i, other.values()[i], values[i]));
      }
      if (order > 0) {
        values[i] = other.values()[i];
        versions[i] = other.versions()[i];
        takes = true;
      } else {
        keeps |= held.carries(i);
      }
    }
    Map<String, Field> fields = mergeFields(held, other, versions);
    if (!takes && fields.equals(held.fields())) {
      return held;
    }
    return new VersionedRow(
        other.isNewerThan(held.version()) ? other.version() : held.version(),
        values,
        versions,
        fields,
        other.mayBeEdited() || (keeps && held.mayBeEdited()));
  }

  /** What a delete at this version leaves of the row: itself, a part of it, or null. */
  public @Nullable VersionedRow afterDelete(@Nullable VersionedRow row, byte[] deletedAt) {
    if (row == null || deletedAt.length == 0) {
      return row;
    }
    if (!row.isNewerThan(deletedAt)) {
      return null;
    }
    @Nullable Object[] values = row.values().clone();
    byte[][] versions = row.versions().clone();
    Map<String, Field> fields = new LinkedHashMap<>(row.fields());
    boolean loses =
        fields.values().removeIf(field -> Arrays.compareUnsigned(field.version(), deletedAt) <= 0);
    for (int i = 0; i < values.length; i++) {
      if (row.carries(i) && Arrays.compareUnsigned(versions[i], deletedAt) <= 0) {
        // Only a patch leaves a required column out, and the insert that it follows is yet to come.
        values[i] = columns.needsValue(i) ? values[i] : columns.blank(i);
        versions[i] = VersionedRow.NEVER;
        loses = true;
      }
    }
    return loses
        ? new VersionedRow(row.version(), values, versions, fields, row.mayBeEdited())
        : row;
  }

  /** Whether both have the same values at the same versions. */
  public boolean areSame(VersionedRow one, VersionedRow other) {
    for (int i = 0; i < one.values().length; i++) {
      if (!Arrays.equals(one.versions()[i], other.versions()[i])
          || columns.compare(i, one.values()[i], other.values()[i]) != 0) {
        return false;
      }
    }
    return one.fields().size() == other.fields().size()
        && one.fields().entrySet().stream()
            .allMatch(each -> areSame(each.getValue(), other.fields().get(each.getKey())));
  }

  private static boolean areSame(Field one, @Nullable Field other) {
    return other != null
        && one.text().equals(other.text())
        && Arrays.equals(one.version(), other.version());
  }

  /**
   * Positive if the other's value wins over the held one of the same version. An edit must outlast
   * a repeat of what it replaced. Between events the higher value wins, whichever came first,
   * except in a table of whole rows.
   */
  private int tie(VersionedRow held, VersionedRow other, int orderOfValues) {
    if (orderOfValues == 0 || held.mayBeEdited() || !columns.isPartial()) {
      return 0;
    }
    return other.mayBeEdited() ? 1 : orderOfValues;
  }

  private Map<String, Field> mergeFields(VersionedRow held, VersionedRow other, byte[][] versions) {
    if (held.fields().isEmpty() && other.fields().isEmpty()) {
      return held.fields();
    }
    Map<String, Field> fields = new LinkedHashMap<>(held.fields());
    other
        .fields()
        .forEach(
            (name, field) -> {
              Field own = fields.get(name);
              int order = own == null ? 1 : Arrays.compareUnsigned(field.version(), own.version());
              if (own != null && order == 0) {
                order = tie(held, other, field.text().compareTo(own.text()));
              }
              if (order > 0) {
                // So that an event's fields stay in its order.
                fields.remove(name);
                fields.put(name, field);
              }
            });
    fields
        .entrySet()
        .removeIf(
            each ->
                Arrays.compareUnsigned(
                        each.getValue().version(), versions[columns.ownerOf(each.getKey())])
                    < 0);
    return fields;
  }
}
