package io.tidewater.sinks.internal.index;

import java.nio.file.Path;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from keys to rows, on local disk and off the heap.
 *
 * <p>It is a cache that is never scanned in order and never outlives its process, so it does
 * without the sorting, logging and compaction of a key-value store: a look-up touches one slot and
 * one entry. Entries are not removed one by one. Those of files that are gone are left behind
 * whenever the table is rebuilt to make room.
 */
public final class DiskMap implements AutoCloseable {

  /** The file number of an entry that stands for nothing. */
  public static final int NO_FILE = -1;

  /** The most that a key and the bytes of its value may take. */
  public static final int MAX_ENTRY_BYTES = EntryLog.MAX_ENTRY_BYTES;

  private static final int MIN_SLOT_BITS = 10;
  private static final int MAX_CHUNK_BITS = 26;
  private static final int SAMPLED_SLOTS = 4096;

  // A slot is 0, or the top of the key's hash over the entry's address.
  private static final long ADDRESS_MASK = (1L << 40) - 1;

  @SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
  public record Value(byte[] version, int file, int position) {}

  private final Path directory;
  private final IntPredicate isFileInUse;
  private final int sparePercent;
  private EntryLog log;
  private MappedFile slots;
  private long slotMask;
  private long entries;

  @SuppressWarnings("unused") // It keeps the compiler from dropping the reads.
  private long touched;

  public DiskMap(Path directory, IntPredicate isFileInUse) {
    this(directory, isFileInUse, 0);
  }

  /** For values that grow: each entry has this many percent of spare room, and so moves seldom. */
  public DiskMap(Path directory, IntPredicate isFileInUse, int sparePercent) {
    this.sparePercent = sparePercent;
    this.directory = directory;
    this.isFileInUse = isFileInUse;
    this.log = new EntryLog(directory, sparePercent);
    this.slots = newSlots(MIN_SLOT_BITS);
    this.slotMask = (1L << MIN_SLOT_BITS) - 1;
  }

  public long bytesOnDisk() {
    return log.bytes() + slots.size();
  }

  public @Nullable Value get(byte[] key) {
    if (entries == 0) {
      return null;
    }
    long slot = read(find(key, KeyHash.of(key)));
    return slot == 0 ? null : log.value(address(slot));
  }

  /**
   * Brings the keys' slots and entries into the processor's cache. It can wait for many such reads
   * at once, but only in a loop that does little else.
   */
  public void expect(byte[][] keys) {
    if (entries == 0) {
      return;
    }
    long[] hashes = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      hashes[i] = KeyHash.of(keys[i]);
    }
    for (long hash : hashes) {
      touched += read(hash & slotMask);
    }
    long[] addresses = new long[keys.length];
    int count = 0;
    for (long hash : hashes) {
      long slot = read(nextLike(hash, hash & slotMask));
      if (slot != 0) {
        addresses[count++] = address(slot);
      }
    }
    int usualSize = (int) (log.bytes() / entries);
    for (int i = 0; i < count; i++) {
      touched += log.touch(addresses[i], usualSize);
    }
  }

  /** Returns the value that the key had. */
  public @Nullable Value put(byte[] key, Value value) {
    long hash = KeyHash.of(key);
    long index = find(key, hash);
    long slot = read(index);
    Value previous = slot == 0 ? null : log.value(address(slot));
    store(index, hash, key, value);
    return previous;
  }

  /** The same, without copying the value that the key had. */
  public void set(byte[] key, Value value) {
    long hash = KeyHash.of(key);
    store(find(key, hash), hash, key, value);
  }

  private void store(long index, long hash, byte[] key, Value value) {
    long slot = read(index);
    if (slot != 0) {
      if (log.replace(address(slot), value)) {
        return;
      }
      log.setFile(address(slot), NO_FILE);
    }
    write(index, hash, log.append(key, value));
    // A moved entry counts too, so that the space it left is won back in time.
    if (++entries * 10 > slotMask * 7) {
      rebuild();
    }
  }

  /** The file of the key's entry, or {@link #NO_FILE}. */
  public int fileOf(byte[] key) {
    long slot = read(find(key, KeyHash.of(key)));
    return slot == 0 ? NO_FILE : log.fileOf(address(slot));
  }

  /** Gives the key's entry, if it has one, another file and position. */
  public void move(byte[] key, int file, int position) {
    long slot = read(find(key, KeyHash.of(key)));
    if (slot != 0) {
      log.setFile(address(slot), file);
      log.setPosition(address(slot), position);
    }
  }

  @Override
  public void close() {
    try {
      log.close();
    } finally {
      slots.close();
    }
  }

  /** The index of the key's slot, or of the free one that it would get. */
  private long find(byte[] key, long hash) {
    for (long index = hash & slotMask; ; index = (index + 1) & slotMask) {
      index = nextLike(hash, index);
      long slot = read(index);
      if (slot == 0 || log.hasKey(address(slot), key)) {
        return index;
      }
    }
  }

  /** The index of the first slot from here on that is free, or has the top of this hash. */
  private long nextLike(long hash, long from) {
    for (long index = from; ; index = (index + 1) & slotMask) {
      long slot = read(index);
      if (slot == 0 || ((slot ^ hash) & ~ADDRESS_MASK) == 0) {
        return index;
      }
    }
  }

  private void rebuild() {
    if (estimateInUse() < entries - entries / 8) {
      dropUnusedEntries();
    }
    int bits = Math.max(MIN_SLOT_BITS, Long.SIZE - Long.numberOfLeadingZeros(2 * entries));
    slots.close();
    slots = newSlots(bits);
    slotMask = (1L << bits) - 1;
    log.forEachAddress(
        address -> {
          if (isInUse(log, address)) {
            long hash = KeyHash.of(log.key(address));
            long index = hash & slotMask;
            while (read(index) != 0) {
              index = (index + 1) & slotMask;
            }
            write(index, hash, address);
          }
        });
  }

  /** From a sample of the slots, since a walk through the log waits for memory at each entry. */
  private long estimateInUse() {
    long step = Math.max(1, (slotMask + 1) / SAMPLED_SLOTS);
    long inUse = 0;
    for (long index = 0; index <= slotMask; index += step) {
      long slot = read(index);
      inUse += slot != 0 && isInUse(log, address(slot)) ? step : 0;
    }
    return inUse;
  }

  private void dropUnusedEntries() {
    entries = 0;
    try (EntryLog old = log) {
      log = new EntryLog(directory, sparePercent);
      old.forEachAddress(
          address -> {
            if (isInUse(old, address)) {
              log.append(old.key(address), old.value(address));
              entries++;
            }
          });
    }
  }

  private boolean isInUse(EntryLog entryLog, long address) {
    int file = entryLog.fileOf(address);
    return file != NO_FILE && isFileInUse.test(file);
  }

  private MappedFile newSlots(int bits) {
    MappedFile file = new MappedFile(directory, Math.min(bits + 3, MAX_CHUNK_BITS));
    try {
      file.growTo((long) Long.BYTES << bits);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
    return file;
  }

  private long read(long index) {
    long at = index * Long.BYTES;
    return slots.chunk(at).getLong(slots.offset(at));
  }

  private void write(long index, long hash, long address) {
    long at = index * Long.BYTES;
    long slot = (hash & ~ADDRESS_MASK) | (address / EntryLog.ALIGNMENT + 1);
    slots.chunk(at).putLong(slots.offset(at), slot);
  }

  private static long address(long slot) {
    return ((slot & ADDRESS_MASK) - 1) * EntryLog.ALIGNMENT;
  }
}
