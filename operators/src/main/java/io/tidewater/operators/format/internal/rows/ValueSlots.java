package io.tidewater.operators.format.internal.rows;

import java.util.Arrays;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Where readers leave values for the row, struct, list or map around them to collect. This lets one
 * pass over a field serve every column that wants it.
 */
final class ValueSlots {
  private @Nullable Object[] values = new Object[0];

  /** Reserves neighbouring slots, and returns the first. */
  int reserve(int count) {
    int first = values.length;
    values = new Object[first + count];
    return first;
  }

  void put(int slot, Object value) {
    values[slot] = value;
  }

  /** Empties the slot, so that the next element or entry starts from null. */
  @Nullable Object take(int slot) {
    Object value = values[slot];
    values[slot] = null;
    return value;
  }

  /** Moves {@code count} slots into the first fields of a new row. */
  GenericRowData takeRow(int first, int count, int arity) {
    GenericRowData row = new GenericRowData(arity);
    for (int i = 0; i < count; i++) {
      row.setField(i, take(first + i));
    }
    return row;
  }

  void clear() {
    Arrays.fill(values, null);
  }
}
