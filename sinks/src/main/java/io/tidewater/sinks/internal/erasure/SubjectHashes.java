package io.tidewater.sinks.internal.erasure;

import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A set of subjects' hashes, in which a million take 32 MB. Once filled, any thread may read it.
 */
public final class SubjectHashes {
  private static final int HALF = 16;

  /** Pairs of a hash's halves. A free slot is two zeros, which no hash will ever be. */
  private long[] slots = new long[16];

  private int size;

  /** Takes a hash in hexadecimal. */
  void add(String hash) {
    put(high(hash), low(hash));
  }

  public boolean contains(String hash) {
    return !isFree(slots, slotOf(high(hash), low(hash)));
  }

  /** All of them, in hexadecimal. */
  public Stream<String> stream() {
    HexFormat hex = HexFormat.of();
    return IntStream.iterate(0, slot -> slot < slots.length, slot -> slot + 2)
        .filter(slot -> !isFree(slots, slot))
        .mapToObj(slot -> hex.toHexDigits(slots[slot]) + hex.toHexDigits(slots[slot + 1]));
  }

  int size() {
    return size;
  }

  private void put(long high, long low) {
    int slot = slotOf(high, low);
    if (isFree(slots, slot)) {
      slots[slot] = high;
      slots[slot + 1] = low;
      if (++size > slots.length / 8 * 3) {
        grow();
      }
    }
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    size = 0;
    for (int slot = 0; slot < old.length; slot += 2) {
      if (!isFree(old, slot)) {
        put(old[slot], old[slot + 1]);
      }
    }
  }

  /** The hash's slot, or the free one that it would get. */
  private int slotOf(long high, long low) {
    int mask = slots.length - 2;
    int slot = (int) low & mask;
    while (!isFree(slots, slot) && (slots[slot] != high || slots[slot + 1] != low)) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private static boolean isFree(long[] slots, int slot) {
    return slots[slot] == 0 && slots[slot + 1] == 0;
  }

  private static long high(String hash) {
    return HexFormat.fromHexDigitsToLong(hash, 0, HALF);
  }

  private static long low(String hash) {
    return HexFormat.fromHexDigitsToLong(hash, HALF, 2 * HALF);
  }
}
