package io.tidewater.benchmarks.events;

import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Rows in any order, each kept as a 64-bit fingerprint of its values. */
public final class Rows {
  private long[] prints = new long[1024];
  private int size;

  public void add(List<?> values) {
    long print = 0;
    for (Object value : values) {
      long bits =
          value instanceof OffsetDateTime time
              ? time.toEpochSecond() * 1_000_000_000 + time.getNano()
              : value instanceof Long number ? number : Objects.hashCode(value);
      print = Values.noise(print, bits);
    }
    if (size == prints.length) {
      prints = Arrays.copyOf(prints, 2 * size);
    }
    prints[size++] = print;
  }

  public int size() {
    return size;
  }

  /** The rows that are missing here, or those that are too many if that is more. */
  public int differenceFrom(Rows expected) {
    Arrays.sort(prints, 0, size);
    Arrays.sort(expected.prints, 0, expected.size);
    int shared = 0;
    for (int mine = 0, theirs = 0; mine < size && theirs < expected.size; ) {
      int order = Long.compare(prints[mine], expected.prints[theirs]);
      shared += order == 0 ? 1 : 0;
      mine += order <= 0 ? 1 : 0;
      theirs += order >= 0 ? 1 : 0;
    }
    return Math.max(size, expected.size) - shared;
  }
}
