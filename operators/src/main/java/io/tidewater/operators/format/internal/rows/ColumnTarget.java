package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import java.util.List;

/**
 * A value that a column, or a part of one, wants.
 *
 * @param path the field names that lead to it from the value being read; empty for that value
 * @param slot where in {@link ValueSlots} it is left, or {@link #UNREAD}
 */
record ColumnTarget(
    List<String> path, ColumnType type, ColumnOptions options, Tolerance tolerance, int slot) {
  /** The target only claims its names, so that none is taken for another's in a different case. */
  static final int UNREAD = -1;

  /** What this target, a struct, wants of one of its fields. */
  ColumnTarget field(ColumnType.Field field, int fieldSlot) {
    return new ColumnTarget(
        List.of(field.name()),
        field.type(),
        ColumnOptions.NONE,
        tolerance.field(field.name()),
        fieldSlot);
  }

  /** What this target, a list or a map, wants of each element or value. */
  ColumnTarget member(ColumnType memberType, int memberSlot) {
    return new ColumnTarget(
        List.of(), memberType, ColumnOptions.NONE, tolerance.member(), memberSlot);
  }

  boolean isRead() {
    return slot != UNREAD;
  }

  /** The same target, seen from the first field of its path. */
  ColumnTarget descend() {
    return new ColumnTarget(path.subList(1, path.size()), type, options, tolerance, slot);
  }
}
