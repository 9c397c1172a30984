package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.internal.index.KeyHash;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Counted rows, one after another in a single array. A large change has millions, which as objects
 * would take three times the memory, and be copied by each garbage collection.
 */
final class PackedSums {
  // An entry is these fields, its key and its row.
  private static final int COUNT = 0;
  private static final int KEY_LENGTH = 8;
  private static final int ROW_LENGTH = 12;
  private static final int NEXT_OF_KEY = 16;
  private static final int HEADER = 20;

  /** No entry is here, so it stands for none. */
  private static final int NOWHERE = 0;

  private static final int FIRST = 1;

  private ByteBuffer entries = ByteBuffer.allocate(256).position(FIRST);

  /**
   * A hash table with linear probing. A slot has a hash, and in its lower half an entry's offset.
   */
  private long[] slots = new long[16];

  private int size;
  private long remainingBytes;

  /** Equal rows must have equal keys. */
  void add(byte[] key, byte[] row, long count) {
    int hash = hashOf(row);
    int slot = firstSlot(hash);
    while (slots[slot] != 0 && !(hashIn(slot) == hash && hasRow((int) slots[slot], row))) {
      slot = nextSlot(slot);
    }
    int entry = (int) slots[slot];
    if (entry == NOWHERE) {
      entry = append(key, row);
      slots[slot] = slotOf(hash, entry);
      if (++size > slots.length / 4 * 3) {
        doubleSlots();
      }
    }
    long before = entries.getLong(entry + COUNT);
    entries.putLong(entry + COUNT, before + count);
    remainingBytes +=
        (long) lengthOf(entry) * ((before + count == 0 ? 0 : 1) - (before == 0 ? 0 : 1));
  }

  /** The memory that it holds, which includes the rows that have cancelled out. */
  long bytes() {
    return entries.capacity() + (long) Long.BYTES * slots.length;
  }

  /** What the other rows take of that. */
  long remainingBytes() {
    return remainingBytes;
  }

  /** Passes on the rows that have not cancelled out. */
  void forEach(SpilledRows.Receiver receiver) throws IOException {
    for (int entry = FIRST; entry < entries.position(); entry += lengthOf(entry)) {
      if (countOf(entry) != 0) {
        receiver.add(keyOf(entry), rowOf(entry), countOf(entry));
      }
    }
  }

  /** The same, key by key, and by rank if there is one. Nothing can be added afterwards. */
  void forEachKey(NetChanges.Visitor visitor, @Nullable ToIntFunction<byte[]> rank)
      throws Exception {
    Arrays.fill(slots, 0);
    long[] firsts = new long[size];
    int keys = 0;
    for (int entry = FIRST; entry < entries.position(); entry += lengthOf(entry)) {
      if (countOf(entry) != 0 && (keyLengthOf(entry) == 0 || !joinsItsKey(entry))) {
        firsts[keys++] = slotOf(rank == null ? 0 : rank.applyAsInt(rowOf(entry)), entry);
      }
    }
    Arrays.sort(firsts, 0, keys);
    for (int i = 0; i < keys; i++) {
      int first = (int) firsts[i];
      List<NetChanges.Net> nets = new ArrayList<>(2);
      for (int entry = first; entry != NOWHERE; entry = entries.getInt(entry + NEXT_OF_KEY)) {
        nets.add(new NetChanges.Net(rowOf(entry), countOf(entry)));
      }
      visitor.visit(keyLengthOf(first) == 0 ? nets.get(0).row() : keyOf(first), nets);
    }
  }

  /** Links the entry to the first with its key, or else enters it as that. */
  private boolean joinsItsKey(int entry) {
    byte[] key = keyOf(entry);
    int hash = hashOf(key);
    int slot = firstSlot(hash);
    for (; slots[slot] != 0; slot = nextSlot(slot)) {
      int first = (int) slots[slot];
      if (hashIn(slot) == hash && holds(first + HEADER, keyLengthOf(first), key)) {
        entries.putInt(entry + NEXT_OF_KEY, entries.getInt(first + NEXT_OF_KEY));
        entries.putInt(first + NEXT_OF_KEY, entry);
        return true;
      }
    }
    slots[slot] = slotOf(hash, entry);
    return false;
  }

  private int append(byte[] key, byte[] row) {
    int entry = entries.position();
    long end = (long) entry + HEADER + key.length + row.length;
    if (end > entries.capacity()) {
      entries =
          ByteBuffer.allocate(Math.toIntExact(Math.max(end, entries.capacity() * 3L / 2)))
              .put(entries.flip());
    }
    entries.putLong(0).putInt(key.length).putInt(row.length).putInt(NOWHERE).put(key).put(row);
    return entry;
  }

  private void doubleSlots() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long taken : old) {
      if (taken != 0) {
        int slot = firstSlot((int) (taken >>> Integer.SIZE));
        while (slots[slot] != 0) {
          slot = nextSlot(slot);
        }
        slots[slot] = taken;
      }
    }
  }

  /** The lower half has chosen the share, and may be the same for all. */
  private static int hashOf(byte[] bytes) {
    return (int) (KeyHash.of(bytes) >>> Integer.SIZE);
  }

  private static long slotOf(int hash, int entry) {
    return (long) hash << Integer.SIZE | entry;
  }

  private int hashIn(int slot) {
    return (int) (slots[slot] >>> Integer.SIZE);
  }

  private int firstSlot(int hash) {
    return hash & (slots.length - 1);
  }

  private int nextSlot(int slot) {
    return firstSlot(slot + 1);
  }

  private boolean hasRow(int entry, byte[] row) {
    return holds(entry + HEADER + keyLengthOf(entry), entries.getInt(entry + ROW_LENGTH), row);
  }

  private boolean holds(int from, int length, byte[] bytes) {
    return Arrays.equals(entries.array(), from, from + length, bytes, 0, bytes.length);
  }

  private long countOf(int entry) {
    return entries.getLong(entry + COUNT);
  }

  private int keyLengthOf(int entry) {
    return entries.getInt(entry + KEY_LENGTH);
  }

  private int lengthOf(int entry) {
    return HEADER + keyLengthOf(entry) + entries.getInt(entry + ROW_LENGTH);
  }

  private byte[] keyOf(int entry) {
    return Arrays.copyOfRange(entries.array(), entry + HEADER, entry + HEADER + keyLengthOf(entry));
  }

  private byte[] rowOf(int entry) {
    return Arrays.copyOfRange(
        entries.array(), entry + HEADER + keyLengthOf(entry), entry + lengthOf(entry));
  }
}
