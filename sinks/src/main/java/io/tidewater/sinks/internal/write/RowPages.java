package io.tidewater.sinks.internal.write;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;

/**
 * Numbered rows, each with a key and a version, packed into a few arrays that are used again. As
 * objects, they would be copied by every collection of garbage for as long as they wait.
 */
final class RowPages {
  private static final int PAGE_BYTES = 256 << 10;

  /** For a row's address, and its place in a hash table and in a partition's list. */
  private static final int BYTES_AROUND_ROW = 48;

  // The layout of an entry. The key follows these, then the version and the row.
  private static final int ROOM = 0;
  private static final int KEY_LENGTH = 4;
  private static final int VERSION_LENGTH = 8;
  private static final int ROW_LENGTH = 12;
  private static final int HEADER = 16;

  private final List<MemorySegment> pages = new ArrayList<>();
  private final Deque<MemorySegment> spare = new ArrayDeque<>();

  /** A page's number over an offset in it. */
  private long[] addresses = new long[64];

  private int size;
  private int free;
  private long bytes;

  int size() {
    return size;
  }

  long bytes() {
    return bytes + (long) BYTES_AROUND_ROW * size;
  }

  /** Copies a row in, and returns its number. */
  int add(byte[] key, byte[] version, BinaryRowData row) {
    if (size == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * size);
    }
    addresses[size] = allocate(key.length + version.length + row.getSizeInBytes());
    write(size, key, version, row);
    return size++;
  }

  void replace(int number, byte[] key, byte[] version, BinaryRowData row) {
    int length = key.length + version.length + row.getSizeInBytes();
    if (length > field(number, ROOM)) {
      addresses[number] = allocate(length);
    }
    write(number, key, version, row);
  }

  boolean hasKey(int number, byte[] key) {
    int from = offset(number) + HEADER;
    return Arrays.equals(
        page(number).getArray(), from, from + field(number, KEY_LENGTH), key, 0, key.length);
  }

  boolean isOlderThan(int number, byte[] version) {
    int from = versionAt(number);
    return Arrays.compareUnsigned(
            page(number).getArray(),
            from,
            from + field(number, VERSION_LENGTH),
            version,
            0,
            version.length)
        < 0;
  }

  byte[] key(int number) {
    return Arrays.copyOfRange(page(number).getArray(), offset(number) + HEADER, versionAt(number));
  }

  byte[] version(int number) {
    return Arrays.copyOfRange(page(number).getArray(), versionAt(number), rowAt(number));
  }

  /** A view, which holds until the row is replaced or all are cleared. */
  BinaryRowData row(int number, int arity) {
    BinaryRowData row = new BinaryRowData(arity);
    row.pointTo(page(number), rowAt(number), field(number, ROW_LENGTH));
    return row;
  }

  /** Keeps only the pages that were in use, so memory follows the load. */
  void clear() {
    spare.clear();
    pages.stream().filter(page -> page.size() == PAGE_BYTES).forEach(spare::add);
    pages.clear();
    size = 0;
    free = 0;
    bytes = 0;
  }

  private long allocate(int room) {
    int length = HEADER + room;
    if (length > free) {
      MemorySegment page = length <= PAGE_BYTES ? spare.poll() : null;
      pages.add(
          page != null ? page : MemorySegmentFactory.wrap(new byte[Math.max(PAGE_BYTES, length)]));
      bytes += free;
      free = Math.max(PAGE_BYTES, length);
    }
    MemorySegment last = pages.get(pages.size() - 1);
    int offset = last.size() - free;
    last.putInt(offset + ROOM, room);
    free -= length;
    bytes += length;
    return (long) (pages.size() - 1) << Integer.SIZE | offset;
  }

  private void write(int number, byte[] key, byte[] version, BinaryRowData row) {
    MemorySegment page = page(number);
    int at = offset(number);
    page.putInt(at + KEY_LENGTH, key.length);
    page.putInt(at + VERSION_LENGTH, version.length);
    page.putInt(at + ROW_LENGTH, row.getSizeInBytes());
    System.arraycopy(key, 0, page.getArray(), at + HEADER, key.length);
    System.arraycopy(version, 0, page.getArray(), at + HEADER + key.length, version.length);
    BinarySegmentUtils.copyToBytes(
        row.getSegments(),
        row.getOffset(),
        page.getArray(),
        at + HEADER + key.length + version.length,
        row.getSizeInBytes());
  }

  private int versionAt(int number) {
    return offset(number) + HEADER + field(number, KEY_LENGTH);
  }

  private int rowAt(int number) {
    return versionAt(number) + field(number, VERSION_LENGTH);
  }

  private int field(int number, int field) {
    return page(number).getInt(offset(number) + field);
  }

  private MemorySegment page(int number) {
    return pages.get((int) (addresses[number] >>> Integer.SIZE));
  }

  private int offset(int number) {
    return (int) addresses[number];
  }
}
