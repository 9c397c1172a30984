package io.tidewater.operators.json;

import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import java.util.List;

/**
 * A value that a column, or a part of one, wants.
 *
 * @param path the field names that lead to it from the value being read; empty for that value
 * @param slot where in {@link Slots} it is left, or {@link #UNREAD}
 */
record Target(
    List<String> path, ColumnType type, ColumnOptions options, Tolerance tolerance, int slot) {
  /** The target only claims its names, so that none is taken for another's in a different case. */
  static final int UNREAD = -1;

  /** What this target, a struct, wants of one of its fields. */
  Target field(ColumnType.Field field, int fieldSlot) {
    return new Target(
        List.of(field.name()),
        field.type(),
        ColumnOptions.NONE,
        tolerance.field(field.name()),
        fieldSlot);
  }

  /** What this target, a list or a map, wants of each element or value. */
  Target member(ColumnType memberType, int memberSlot) {
    return new Target(List.of(), memberType, ColumnOptions.NONE, tolerance.member(), memberSlot);
  }

  boolean isRead() {
    return slot != UNREAD;
  }

  /** The same target, seen from the first field of its path. */
  Target descend() {
    return new Target(path.subList(1, path.size()), type, options, tolerance, slot);
  }
}
