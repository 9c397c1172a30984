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
record Target(List<String> path, ColumnType type, ColumnOptions options, int slot) {
  /** The target only claims its names, so that none is taken for another's in a different case. */
  static final int UNREAD = -1;

  Target(List<String> path, ColumnType type, int slot) {
    this(path, type, ColumnOptions.NONE, slot);
  }

  boolean isRead() {
    return slot != UNREAD;
  }

  /** The same target, seen from the first field of its path. */
  Target descend() {
    return new Target(path.subList(1, path.size()), type, options, slot);
  }
}
