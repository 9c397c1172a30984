package io.tidewater.operators.json;

import io.tidewater.operators.decode.ColumnType;
import java.util.List;

/**
 * A value that a column, or a part of one, wants.
 *
 * @param path the field names that lead to it from the value being read; empty for that value
 * @param slot where in {@link Slots} it is left
 */
record Target(List<String> path, ColumnType type, int slot) {

  /** The same target, seen from the first field of its path. */
  Target descend() {
    return new Target(path.subList(1, path.size()), type, slot);
  }
}
