package io.tidewater.streams.internal.steps;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.streams.functions.StreamRow;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;

/** The columns that one step sees. A value is converted only if it is asked for. */
record SlotRow(Map<String, Slot> columns, GenericRowData slots) implements StreamRow {
  @Override
  public boolean isNull(String column) {
    return slots.isNullAt(slot(column).position());
  }

  @Override
  public <T> T get(String column, Class<T> type) throws BadValueException {
    Slot slot = slot(column);
    Object value = JavaValues.of(slots.getField(slot.position()), slot.column().type());
    if (value == null) {
      throw new BadValueException("it is missing or null").at(column);
    }
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(
          "Column %s holds a %s, not a %s"
              .formatted(column, value.getClass().getSimpleName(), type.getSimpleName()));
    }
    return type.cast(value);
  }

  private Slot slot(String column) {
    Slot slot = columns.get(column);
    if (slot == null) {
      throw new IllegalArgumentException(
          "There is no column " + column + "; the row has " + columns.keySet());
    }
    return slot;
  }
}
