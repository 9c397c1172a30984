package io.tidewater.sinks.internal.index;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongConsumer;

/** The entries of a {@link DiskMap}, one after another. None lies across two chunks. */
final class EntryLog implements AutoCloseable {

  /** Addresses are multiples of this. */
  static final int ALIGNMENT = 8;

  /** The most that a key and its version may take, once encoded. */
  static final int MAX_ENTRY_BYTES = 1 << 20;

  // The layout of an entry. The key follows these, then the version.
  private static final int SIZE = 0;
  private static final int KEY_LENGTH = 4;
  private static final int VERSION_LENGTH = 8;
  private static final int FILE = 12;
  private static final int POSITION = 16;
  private static final int HEADER = 20;

  /** Room for the numbers in a version to gain a byte or two without the entry moving. */
  private static final int SLACK = 2;

  private static final int CHUNK_BITS = 22;

  private final MappedFile file;
  private long end;

  EntryLog(Path directory) {
    this.file = new MappedFile(directory, CHUNK_BITS);
  }

  long bytes() {
    return end;
  }

  long append(byte[] key, DiskMap.Value value) {
    int payload = key.length + value.version().length;
    if (payload > MAX_ENTRY_BYTES) {
      throw new IllegalArgumentException(
          "A row's key and version take %d bytes; the limit is %d"
              .formatted(payload, MAX_ENTRY_BYTES));
    }
    int size = (HEADER + payload + SLACK + ALIGNMENT - 1) & -ALIGNMENT;
    if (end + size > file.size()) {
      end = file.size();
      file.growTo(end + size);
    }
    long address = end;
    end += size;
    ByteBuffer chunk = file.chunk(address);
    int at = file.offset(address);
    chunk.putInt(at + SIZE, size).putInt(at + KEY_LENGTH, key.length).put(at + HEADER, key);
    write(chunk, at, value);
    return address;
  }

  /** Replaces an entry's value, unless the new one is too long for its place. */
  boolean replace(long address, DiskMap.Value value) {
    ByteBuffer chunk = file.chunk(address);
    int at = file.offset(address);
    boolean fits =
        HEADER + chunk.getInt(at + KEY_LENGTH) + value.version().length <= chunk.getInt(at + SIZE);
    if (fits) {
      write(chunk, at, value);
    }
    return fits;
  }

  byte[] key(long address) {
    ByteBuffer chunk = file.chunk(address);
    int at = file.offset(address);
    byte[] key = new byte[chunk.getInt(at + KEY_LENGTH)];
    chunk.get(at + HEADER, key);
    return key;
  }

  DiskMap.Value value(long address) {
    ByteBuffer chunk = file.chunk(address);
    int at = file.offset(address);
    byte[] version = new byte[chunk.getInt(at + VERSION_LENGTH)];
    chunk.get(at + HEADER + chunk.getInt(at + KEY_LENGTH), version);
    return new DiskMap.Value(version, chunk.getInt(at + FILE), chunk.getInt(at + POSITION));
  }

  int fileOf(long address) {
    return file.chunk(address).getInt(file.offset(address) + FILE);
  }

  void setFile(long address, int number) {
    file.chunk(address).putInt(file.offset(address) + FILE, number);
  }

  void forEachAddress(LongConsumer consumer) {
    long address = 0;
    while (address < end) {
      int size = file.chunk(address).getInt(file.offset(address) + SIZE);
      if (size == 0) {
        address = ((address >>> CHUNK_BITS) + 1) << CHUNK_BITS;
      } else {
        consumer.accept(address);
        address += size;
      }
    }
  }

  @Override
  public void close() {
    file.close();
  }

  private static void write(ByteBuffer chunk, int at, DiskMap.Value value) {
    chunk
        .putInt(at + VERSION_LENGTH, value.version().length)
        .putInt(at + FILE, value.file())
        .putInt(at + POSITION, value.position())
        .put(at + HEADER + chunk.getInt(at + KEY_LENGTH), value.version());
  }
}
