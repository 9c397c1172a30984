package io.tidewater.sinks.internal.parquet;

import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.jspecify.annotations.Nullable;

/** The distinct values of one column in one row group, numbered as they first came. */
final class ChunkDictionary {
  /** The width of values that start with their length. */
  static final int ANY_WIDTH = 0;

  /** What version 1 of the format calls both the dictionary's page and the pages of ids. */
  @SuppressWarnings("deprecation")
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  /**
   * Values that were chosen to collide cost no more than this, since the column then goes plain.
   */
  private static final int MAX_PROBES = 200;

  private static final int FULL = -1;
  private static final int FIRST_ROOM = 4;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final int width;
  private final int maxBytes;
  private final PlainBuffer entries;

  /** Each is 0, or an id plus 1. */
  private int[] slots = new int[2 * FIRST_ROOM];

  private long[] hashes = new long[FIRST_ROOM];
  private int[] ends = new int[FIRST_ROOM];
  private int size;
  private int used;

  ChunkDictionary(int width, int maxBytes) {
    this.width = width;
    this.maxBytes = maxBytes;
    this.entries = new PlainBuffer(maxBytes);
  }

  /**
   * A page's plain values as ids. Null if they do not fit, or if the first page gains nothing; the
   * dictionary then takes no more.
   */
  @Nullable BytesInput encode(PlainBuffer values, int count) {
    int[] ids = new int[count];
    int at = 0;
    for (int i = 0; i < count; i++) {
      int length = width == ANY_WIDTH ? Integer.BYTES + values.intAt(at) : width;
      ids[i] = idOf(values, at, length);
      if (ids[i] == FULL) {
        return null;
      }
      at += length;
    }
    int bits = BytesUtils.getWidthFromMaxInt(size - 1);
    BytesInput page =
        BytesInput.concat(BytesInput.from(new byte[] {(byte) bits}), HybridRuns.of(ids, bits));
    if (used == 0 && page.size() + entries.size() >= values.size()) {
      return null;
    }
    used = size;
    return page;
  }

  /** The values that pages refer to; null if none does. */
  @Nullable DictionaryPage page() {
    return used == 0 ? null : new DictionaryPage(entries.first(ends[used - 1]), used, ENCODING);
  }

  long heldBytes() {
    return entries.array().length
        + (long) Integer.BYTES * (slots.length + ends.length)
        + (long) Long.BYTES * hashes.length;
  }

  private int idOf(PlainBuffer values, int at, int length) {
    long hash = hash(values, at, length);
    int mask = slots.length - 1;
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int index = ((int) hash + probe) & mask;
      int id = slots[index] - 1;
      if (id < 0) {
        return add(values, at, length, hash, index);
      }
      // No two numbers have the same hash.
      if (hashes[id] == hash && (width != ANY_WIDTH || isEntry(id, values, at, length))) {
        return id;
      }
    }
    return FULL;
  }

  private boolean isEntry(int id, PlainBuffer values, int at, int length) {
    return Arrays.equals(
        entries.array(), id == 0 ? 0 : ends[id - 1], ends[id], values.array(), at, at + length);
  }

  private int add(PlainBuffer values, int at, int length, long hash, int index) {
    if (length > maxBytes - entries.size()) {
      return FULL;
    }
    entries.put(values.array(), at, length);
    hashes[size] = hash;
    ends[size] = entries.size();
    slots[index] = ++size;
    if (size == hashes.length) {
      grow();
    }
    return size - 1;
  }

  private void grow() {
    hashes = Arrays.copyOf(hashes, 2 * size);
    ends = Arrays.copyOf(ends, 2 * size);
    slots = new int[4 * size];
    int mask = slots.length - 1;
    for (int id = 0; id < size; id++) {
      int index = (int) hashes[id] & mask;
      while (slots[index] != 0) {
        index = (index + 1) & mask;
      }
      slots[index] = id + 1;
    }
  }

  static long hash(PlainBuffer values, int from, int length) {
    long hash = 0;
    int at = from;
    int left = length;
    for (; left > Long.BYTES; at += Long.BYTES, left -= Long.BYTES) {
      hash = mix(hash ^ values.longAt(at));
    }
    long rest = values.longAt(at) & (-1L >>> (Long.SIZE - Byte.SIZE * left));
    return mix(mix(hash ^ rest));
  }

  /** Each step can be undone, so different values stay different. */
  static long mix(long value) {
    long mixed = (value ^ value >>> 32) * GOLDEN_RATIO;
    return mixed ^ mixed >>> 29;
  }
}
