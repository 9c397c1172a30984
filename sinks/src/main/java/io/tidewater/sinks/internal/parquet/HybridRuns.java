package io.tidewater.sinks.internal.parquet;

import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;

/** Parquet's mix of repeated and bit-packed runs, for definition levels and a dictionary's ids. */
final class HybridRuns {
  private static final int GROUP = 8;

  /** Parquet's own writer packs no more in one run. */
  private static final int MAX_PACKED = 63 * GROUP;

  private HybridRuns() {}

  /** Each value must fit in this many bits. */
  static BytesInput of(int[] values, int bits) {
    PlainBuffer out = new PlainBuffer(Integer.MAX_VALUE);
    int from = 0;
    while (from < values.length) {
      int to = from;
      if (startsRepeat(values, from)) {
        while (to < values.length && values[to] == values[from]) {
          to++;
        }
        putRepeat(values[from], to - from, bits, out);
      } else {
        do {
          to += GROUP;
        } while (to < values.length && to - from < MAX_PACKED && !startsRepeat(values, to));
        putPacked(values, from, to, bits, out);
      }
      from = to;
    }
    return out.all();
  }

  static BytesInput repeated(int value, int count, int bits) {
    PlainBuffer out = new PlainBuffer(Integer.MAX_VALUE);
    putRepeat(value, count, bits, out);
    return out.all();
  }

  private static boolean startsRepeat(int[] values, int from) {
    if (values.length - from < GROUP) {
      return false;
    }
    int differences = 0;
    for (int i = 1; i < GROUP; i++) {
      differences |= values[from + i] ^ values[from];
    }
    return differences == 0;
  }

  private static void putRepeat(int value, int count, int bits, PlainBuffer out) {
    long header = (long) count << 1;
    for (; header >= 0x80; header >>>= 7) {
      out.put(header | 0x80, 1);
    }
    out.put(header, 1);
    out.put(value, (bits + 7) / Byte.SIZE);
  }

  /** Zeros fill the last group. */
  private static void putPacked(int[] values, int from, int to, int bits, PlainBuffer out) {
    out.put((to - from) / GROUP * 2L + 1, 1);
    long pending = 0;
    int pendingBits = 0;
    for (int i = from; i < to; i++) {
      pending |= (i < values.length ? (long) values[i] : 0) << pendingBits;
      pendingBits += bits;
      if (pendingBits >= Integer.SIZE) {
        out.put(pending, Integer.BYTES);
        pending >>>= Integer.SIZE;
        pendingBits -= Integer.SIZE;
      }
    }
    out.put(pending, pendingBits / Byte.SIZE);
  }
}
