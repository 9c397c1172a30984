package io.tidewater.sinks.internal.index;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * The entries of a {@link DiskMap}, one after another. None lies across two chunks.
 *
 * <p>Versions mostly end alike, in the name of their topic. So an entry leaves out the ending that
 * its version shares with the first.
 */
final class EntryLog implements AutoCloseable {
  /** Addresses are multiples of this. */
  static final int ALIGNMENT = 8;

  /** The most that a key and its version may take, once encoded. */
  static final int MAX_ENTRY_BYTES = 1 << 20;

  // The layout of an entry. The key follows these, then the version without its ending.
  private static final int LENGTHS = 0;
  private static final int FILE = 8;
  private static final int POSITION = 12;
  private static final int ENDING = 16;
  private static final int HEADER = 17;

  // The lengths, by their place in one long.
  private static final int SIZE = 0;
  private static final int KEY = 1;
  private static final int VERSION = 2;
  private static final int LENGTH_BITS = 21;

  private static final int MAX_ENDING = 255;

  /** Room for the numbers in a version to gain a byte or two without the entry moving. */
  private static final int SLACK = 2;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int CACHE_LINE = 64;
  private static final int MAX_TOUCHED = 8 * CACHE_LINE;
  private static final int CHUNK_BITS = 22;

  private final MappedFile file;
  private final int sparePercent;
  private byte[] firstVersion = new byte[0];
  private int lastEnding;
  private long end;

  EntryLog(Path directory, int sparePercent) {
    this.sparePercent = sparePercent;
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
    if (end == 0) {
      firstVersion = value.version();
    }
    int ending = sharedEnding(value.version());
    int room = Math.min(payload + payload * sparePercent / 100, MAX_ENTRY_BYTES);
    int size = (HEADER + room - ending + SLACK + ALIGNMENT - 1) & -ALIGNMENT;
    if (end >>> CHUNK_BITS != (end + size - 1) >>> CHUNK_BITS) {
      end = nextChunk(end);
    }
    file.growTo(end + size);
    long address = end;
    end += size;
    file.chunk(address).put(file.offset(address) + HEADER, key);
    write(address, size, key.length, value, ending);
    return address;
  }

  /** Replaces an entry's value, unless the new one is too long for its place. */
  boolean replace(long address, DiskMap.Value value) {
    int size = length(address, SIZE);
    int keyLength = length(address, KEY);
    int ending = sharedEnding(value.version());
    boolean fits = HEADER + keyLength + value.version().length - ending <= size;
    if (fits) {
      write(address, size, keyLength, value, ending);
    }
    return fits;
  }

  byte[] key(long address) {
    byte[] key = new byte[length(address, KEY)];
    file.chunk(address).get(file.offset(address) + HEADER, key);
    return key;
  }

  DiskMap.Value value(long address) {
    ByteBuffer chunk = file.chunk(address);
    int at = file.offset(address);
    int stored = length(address, VERSION);
    int ending = Byte.toUnsignedInt(chunk.get(at + ENDING));
    byte[] version = new byte[stored + ending];
    chunk.get(at + HEADER + length(address, KEY), version, 0, stored);
    System.arraycopy(firstVersion, firstVersion.length - ending, version, stored, ending);
    return new DiskMap.Value(version, chunk.getInt(at + FILE), chunk.getInt(at + POSITION));
  }

  boolean hasKey(long address, byte[] key) {
    if (length(address, KEY) != key.length) {
      return false;
    }
    ByteBuffer chunk = file.chunk(address);
    int from = file.offset(address) + HEADER;
    long differences = 0;
    int at = 0;
    for (; at + Long.BYTES <= key.length; at += Long.BYTES) {
      differences |= chunk.getLong(from + at) ^ (long) WORDS.get(key, at);
    }
    for (; at < key.length; at++) {
      differences |= chunk.get(from + at) ^ key[at];
    }
    return differences == 0;
  }

  /** Reads in each cache line of an entry of about this size. The result means nothing. */
  int touch(long address, int size) {
    ByteBuffer chunk = file.chunk(address);
    int from = file.offset(address);
    int last = Math.min(from + Math.min(size, MAX_TOUCHED), chunk.limit()) - 1;
    int sum = chunk.get(last);
    for (int at = from; at < last; at += CACHE_LINE) {
      sum += chunk.get(at);
    }
    return sum;
  }

  int fileOf(long address) {
    return file.chunk(address).getInt(file.offset(address) + FILE);
  }

  void setFile(long address, int number) {
    file.chunk(address).putInt(file.offset(address) + FILE, number);
  }

  void setPosition(long address, int position) {
    file.chunk(address).putInt(file.offset(address) + POSITION, position);
  }

  void forEachAddress(LongConsumer consumer) {
    long address = 0;
    while (address < end) {
      int size = length(address, SIZE);
      if (size == 0) {
        address = nextChunk(address);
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

  private static long nextChunk(long address) {
    return ((address >>> CHUNK_BITS) + 1) << CHUNK_BITS;
  }

  private int length(long address, int which) {
    long lengths = file.chunk(address).getLong(file.offset(address) + LENGTHS);
    return (int) (lengths >>> (which * LENGTH_BITS)) & ((1 << LENGTH_BITS) - 1);
  }

  private int sharedEnding(byte[] version) {
    int most = Math.min(MAX_ENDING, Math.min(version.length, firstVersion.length));
    // Mostly it is as long as the last, and comparing in bulk is quicker.
    int shared =
        lastEnding <= most
                && Arrays.equals(
                    version,
                    version.length - lastEnding,
                    version.length,
                    firstVersion,
                    firstVersion.length - lastEnding,
                    firstVersion.length)
            ? lastEnding
            : 0;
    while (shared < most
        && version[version.length - 1 - shared] == firstVersion[firstVersion.length - 1 - shared]) {
      shared++;
    }
    lastEnding = shared;
    return shared;
  }

  private void write(long address, long size, int keyLength, DiskMap.Value value, int ending) {
    int at = file.offset(address);
    int stored = value.version().length - ending;
    file.chunk(address)
        .putLong(
            at + LENGTHS,
            size
                | (long) keyLength << (KEY * LENGTH_BITS)
                | (long) stored << (VERSION * LENGTH_BITS))
        .putInt(at + FILE, value.file())
        .putInt(at + POSITION, value.position())
        .put(at + ENDING, (byte) ending)
        .put(at + HEADER + keyLength, value.version(), 0, stored);
  }
}
