package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericArrayData;
import org.jspecify.annotations.Nullable;

/** Reads an array into each of the lists that want it. */
final class ArrayReader {
  private final RowInProgress reading;
  private final int[] listSlots;
  private final int firstElementSlot;
  private final ValueReader element;

  ArrayReader(List<ColumnTarget> lists, HiddenFields hidden, RowInProgress reading) {
    this.reading = reading;
    this.listSlots = lists.stream().mapToInt(ColumnTarget::slot).toArray();
    this.firstElementSlot = reading.slots.reserve(lists.size());
    List<ColumnTarget> elements = new ArrayList<>();
    for (ColumnTarget list : lists) {
      ListOf type = (ListOf) list.type();
      elements.add(list.member(type.element(), firstElementSlot + elements.size()));
    }
    this.element = new ValueReader(elements, null, hidden, reading);
  }

  void read(ValueCursor cursor) throws IOException, BadValueException {
    // Each element adds one value for each list.
    List<@Nullable Object> values = new ArrayList<>();
    int lists = listSlots.length;
    while (cursor.next() != JsonToken.END_ARRAY) {
      element.read(cursor);
      for (int list = 0; list < lists; list++) {
        values.add(reading.slots.take(firstElementSlot + list));
      }
    }
    reading.extra.leave(cursor);
    for (int list = 0; list < lists; list++) {
      @Nullable Object[] elements = new Object[values.size() / lists];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = values.get(i * lists + list);
      }
      reading.slots.put(listSlots[list], new GenericArrayData(elements));
    }
  }
}
