package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.index.KeyHash;
import io.tidewater.sinks.internal.rows.RowForm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Rows that wait to be written, numbered as their keys first came. Of a key's rows only the newest
 * stays, so hot keys cost little.
 */
final class ChangeBuffer {
  private static final long NUMBER_MASK = 0xFFFF_FFFFL;

  private final RowPages rows = new RowPages();
  private final List<RowForm> forms = new ArrayList<>();

  /** Each is 0, or the top of a key's hash over its row's number plus 1. */
  private long[] slots = new long[64];

  void add(RowForm form, RowData row) {
    byte[] key = form.key(row);
    byte[] version = form.version(row);
    long hash = KeyHash.of(key);
    int index = indexOf(key, hash);
    if (slots[index] == 0) {
      slots[index] = (hash & ~NUMBER_MASK) | (rows.add(key, version, form.binary(row)) + 1L);
      forms.add(form);
      if (rows.size() > slots.length / 2) {
        grow();
      }
    } else if (rows.isOlderThan(numberAt(index), version)) {
      rows.replace(numberAt(index), key, version, form.binary(row));
      forms.set(numberAt(index), form);
    }
  }

  /** Adds a row beside its key's others, and returns the number of the one before it, or -1. */
  int addBeside(RowForm form, RowData row) {
    byte[] key = form.key(row);
    long hash = KeyHash.of(key);
    int index = indexOf(key, hash);
    int before = slots[index] == 0 ? -1 : numberAt(index);
    slots[index] =
        (hash & ~NUMBER_MASK) | (rows.add(key, form.version(row), form.binary(row)) + 1L);
    forms.add(form);
    if (rows.size() > slots.length / 2) {
      grow();
    }
    return before;
  }

  int size() {
    return rows.size();
  }

  /** Its row holds until the next change to the buffer. */
  BufferedRow get(int number) {
    return new BufferedRow(rows.key(number), rows.version(number), row(number), form(number));
  }

  BinaryRowData row(int number) {
    return rows.row(number, form(number).arity());
  }

  byte[] key(int number) {
    return rows.key(number);
  }

  byte[] version(int number) {
    return rows.version(number);
  }

  RowForm form(int number) {
    return forms.get(number);
  }

  /** The row that waits for this key. */
  @Nullable BufferedRow find(byte[] key) {
    int index = indexOf(key, KeyHash.of(key));
    return slots[index] == 0 ? null : get(numberAt(index));
  }

  long bytes() {
    return rows.bytes();
  }

  void clear() {
    if (rows.size() > 0) {
      Arrays.fill(slots, 0);
    }
    rows.clear();
    forms.clear();
  }

  /** The index of the key's slot, or of the free one that it would get. */
  private int indexOf(byte[] key, long hash) {
    int index = firstIndex(hash);
    while (slots[index] != 0
        && !(((slots[index] ^ hash) & ~NUMBER_MASK) == 0 && rows.hasKey(numberAt(index), key))) {
      index = nextIndex(index);
    }
    return index;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long slot : old) {
      if (slot != 0) {
        int index = firstIndex(slot);
        while (slots[index] != 0) {
          index = nextIndex(index);
        }
        slots[index] = slot;
      }
    }
  }

  private int firstIndex(long hash) {
    return (int) (hash >>> Integer.SIZE) & (slots.length - 1);
  }

  private int nextIndex(int index) {
    return (index + 1) & (slots.length - 1);
  }

  private int numberAt(int index) {
    return (int) slots[index] - 1;
  }
}
