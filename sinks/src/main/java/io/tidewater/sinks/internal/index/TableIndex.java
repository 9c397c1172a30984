package io.tidewater.sinks.internal.index;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** One table's side of the {@link KeyIndex}: a row for each key, and the files that they are in. */
final class TableIndex implements AutoCloseable {

  @SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
  record Entry(byte[] version, IndexedFile file, int position) {
    int compareVersionTo(byte[] other) {
      return Arrays.compareUnsigned(version, other);
    }
  }

  private final Map<String, IndexedFile> byLocation = new HashMap<>();
  private final Map<Integer, IndexedFile> byNumber = new HashMap<>();
  private final DiskMap entries;
  private final ColumnReader reader;
  private final KeyEncoder keys;
  private final KeyEncoder versions;
  private final KeyEncoder mandatory;
  private LiveFiles base;
  private int nextNumber;

  TableIndex(Table table, Schema identity, SinkLayout layout, Path directory) {
    this.reader = new ColumnReader(table, identity);
    this.keys = new KeyEncoder(identity, layout.key());
    this.versions = new KeyEncoder(identity, layout.orderBy());
    this.mandatory = new KeyEncoder(identity, layout.mandatoryKey());
    this.base = LiveFiles.none(table);
    this.entries = new DiskMap(directory, byNumber::containsKey);
  }

  /** Takes a new base, and forgets the files that are neither live there nor still pending. */
  void moveTo(LiveFiles newBase, LongPredicate isPartCommitted) {
    base = newBase;
    for (IndexedFile file : List.copyOf(byLocation.values())) {
      DataFile live = base.find(file.location);
      if (live != null) {
        file.committedAt(LiveFiles.sequence(live));
      } else if (!file.isPending() || isPartCommitted.test(file.part)) {
        forget(file.location);
      }
    }
  }

  boolean has(String location) {
    return byLocation.containsKey(location);
  }

  void forget(String location) {
    IndexedFile file = byLocation.remove(location);
    if (file != null) {
      byNumber.remove(file.number);
    }
  }

  /** The file at this location, which is taken to be pending if it is new. */
  IndexedFile file(String location, long part) {
    IndexedFile file = byLocation.get(location);
    if (file == null) {
      file = new IndexedFile(nextNumber, location, part);
      nextNumber = Math.incrementExact(nextNumber);
      byLocation.put(location, file);
      byNumber.put(file.number, file);
    }
    return file;
  }

  /** Passes on the wanted rows of a file that are live at the base. */
  void read(DataFile data, KeyIndex.Wanted wanted, BiConsumer<byte[], Entry> consumer) {
    try {
      readAll(data, wanted, consumer);
    } catch (RuntimeException e) {
      // A file that was read in part must be read again.
      forget(data.location());
      throw e;
    }
  }

  private void readAll(DataFile data, KeyIndex.Wanted wanted, BiConsumer<byte[], Entry> consumer) {
    IndexedFile file = file(data.location(), 0);
    if (base.find(data.location()) != null) {
      file.committedAt(LiveFiles.sequence(data));
    }
    reader.read(
        data,
        base.readDeleted(data),
        (row, position) -> {
          // A row without a key, from another engine, conflicts with none.
          if (!mandatory.hasNull(row)) {
            byte[] key = keys.encode(row);
            if (wanted.test(row, key, position)) {
              consumer.accept(key, new Entry(versions.encode(row), file, position));
            }
          }
        });
  }

  /** The key's row, which may have been deleted since: see {@link #isLive}. */
  @Nullable Entry get(byte[] key) {
    return resolve(entries.get(key));
  }

  void expect(byte[][] wanted) {
    entries.expect(wanted);
  }

  /** Returns the entry that this one replaces. */
  @Nullable Entry put(byte[] key, Entry entry) {
    return resolve(
        entries.put(key, new DiskMap.Value(entry.version, entry.file.number, entry.position)));
  }

  void remove(byte[] key) {
    entries.put(key, new DiskMap.Value(new byte[0], DiskMap.NO_FILE, 0));
  }

  /** May read a delete file, so ask only when the entry would otherwise beat a row. */
  boolean isLive(Entry entry) {
    return entry.file.isPending() || base.isLive(entry.file.location, entry.position);
  }

  /** Whether the key has a live row at this version or a higher one. */
  boolean hasAtLeast(byte[] key, byte[] version) {
    Entry entry = get(key);
    return entry != null && entry.compareVersionTo(version) >= 0 && isLive(entry);
  }

  long bytesOnDisk() {
    return entries.bytesOnDisk();
  }

  @Override
  public void close() {
    entries.close();
  }

  private @Nullable Entry resolve(DiskMap.@Nullable Value value) {
    IndexedFile file = value == null ? null : byNumber.get(value.file());
    return value == null || file == null
        ? null
        : new Entry(value.version(), file, value.position());
  }
}
