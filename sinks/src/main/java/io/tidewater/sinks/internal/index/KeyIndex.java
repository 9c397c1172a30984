package io.tidewater.sinks.internal.index;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.TableIndex.Entry;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Knows each key's newest row and newest tombstone, and holds the rule for whole rows: whenever two
 * rows, or a row and a tombstone, meet for one key, the losing row is marked. A tombstone beats a
 * row of the same version.
 */
public final class KeyIndex implements AutoCloseable {

  /** Chooses the stored rows to take in. */
  public interface Wanted {
    /** The row has the columns of {@link SinkLayout#identity}. */
    boolean test(RowData identity, byte[] key, int position);
  }

  /** Where a key's row is. */
  @SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
  public record Place(byte[] version, String location, int position) {}

  /** Hears of the rows that are read where rows are merged, and none may be marked unmerged. */
  public interface Meetings {
    /** The row is now its key's. */
    void taken(byte[] key, Place row);

    /** The row is live beside its key's, as when another engine has inserted one of them. */
    void doubled(Place row);
  }

  private final TableIndex rows;
  private final @Nullable TableIndex tombstones;
  private Map<String, RoaringBitmap> marks = new HashMap<>();

  public KeyIndex(SinkTables tables, SinkLayout layout, Path directory) {
    this.rows = new TableIndex(tables.main(), layout.identity(), layout, directory);
    Table companion = tables.tombstones();
    this.tombstones =
        companion == null
            ? null
            : new TableIndex(companion, layout.identityIn(companion.schema()), layout, directory);
  }

  /** Takes new bases. Their new files are not read until they are passed in. */
  public void moveTo(
      LiveFiles rowFiles, @Nullable LiveFiles tombstoneFiles, LongPredicate isPartCommitted) {
    rows.moveTo(rowFiles, isPartCommitted);
    if (tombstoneFiles != null) {
      tombstones().moveTo(tombstoneFiles, isPartCommitted);
    }
  }

  /** Takes in a data file, unless it is in already. One that is not at the base is pending. */
  public void readRows(DataFile file, Wanted wanted) {
    if (!rows.has(file.location())) {
      rows.read(file, wanted, this::meetRow);
    }
  }

  /** The same for a table whose rows are merged. */
  public void readRows(DataFile file, Wanted wanted, Meetings meetings) {
    if (!rows.has(file.location())) {
      rows.read(file, wanted, (key, row) -> meetRow(key, row, meetings));
    }
  }

  /** The same for a file of tombstones. */
  public void readTombstones(DataFile file, Wanted wanted) {
    if (!tombstones().has(file.location())) {
      tombstones().read(file, wanted, this::meetTombstone);
    }
  }

  /** Drops a committed file's rows, which count as absent until it is read again. */
  public void forgetRows(DataFile file) {
    rows.forget(file.location());
  }

  public boolean knows(byte[] key) {
    return rows.get(key) != null || (tombstones != null && tombstones.get(key) != null);
  }

  /** The key's newest row, unless it has none or that was deleted. */
  public @Nullable Place liveRow(byte[] key) {
    Entry row = rows.get(key);
    return row == null || !rows.isLive(row) ? null : placeOf(row);
  }

  /** The key's newest row, which another may have deleted since. */
  public @Nullable Place lastRow(byte[] key) {
    Entry row = rows.get(key);
    return row == null ? null : placeOf(row);
  }

  /** The key's newest tombstone, if it has one. */
  public @Nullable Place lastTombstone(byte[] key) {
    Entry tombstone = tombstones == null ? null : tombstones.get(key);
    return tombstone == null ? null : placeOf(tombstone);
  }

  /** Whether the index has this file of rows or of tombstones. */
  public boolean has(String location) {
    return rows.has(location) || (tombstones != null && tombstones.has(location));
  }

  /** Marks a row whose values are in another. */
  public void mark(String location, int position) {
    marks.computeIfAbsent(location, unused -> new RoaringBitmap()).add(position);
  }

  /** The version of the key's newest tombstone, if it has one. */
  public byte @Nullable [] deletedAt(byte[] key) {
    Entry tombstone = tombstones == null ? null : tombstones.get(key);
    return tombstone == null ? null : tombstone.version();
  }

  /** Whether the index has this data file, and no base has shown it yet. */
  public boolean isPending(String location) {
    return rows.has(location) && rows.file(location, 0).isPending();
  }

  /** Makes the look-ups of these keys, which are about to come, quicker. */
  public void expect(byte[][] keys) {
    rows.expect(keys);
    if (tombstones != null) {
      tombstones.expect(keys);
    }
  }

  /** Whether a tombstone already rules out this version of the key. */
  public boolean isDeleted(byte[] key, byte[] version) {
    return tombstones != null && tombstones.hasAtLeast(key, version);
  }

  /** Whether a row of this version would be the key's newest. */
  public boolean isNewest(byte[] key, byte[] version) {
    return !rows.hasAtLeast(key, version) && !isDeleted(key, version);
  }

  /** Records the row that was just written to the file, which {@link #isNewest} allowed. */
  public void addRow(byte[] key, byte[] version, OpenFile file, long part) {
    Entry row = new Entry(version, rows.file(file.location(), part), file.lastPosition());
    mark(rows.put(key, row));
  }

  /** Records the tombstone that was just written to the file. */
  public void addTombstone(byte[] key, byte[] version, OpenFile file, long part) {
    IndexedFile indexed = tombstones().file(file.location(), part);
    meetTombstone(key, new Entry(version, indexed, file.lastPosition()));
  }

  /** The positions marked since the last call, by the location of their file. */
  public Map<String, RoaringBitmap> takeMarks() {
    Map<String, RoaringBitmap> taken = marks;
    marks = new HashMap<>();
    taken.values().forEach(RoaringBitmap::runOptimize);
    return taken;
  }

  public long bytesOnDisk() {
    return rows.bytesOnDisk() + (tombstones == null ? 0 : tombstones.bytesOnDisk());
  }

  @Override
  public void close() {
    try (rows) {
      if (tombstones != null) {
        tombstones.close();
      }
    }
  }

  private void meetRow(byte[] key, Entry row) {
    Entry held = rows.get(key);
    if (isDeleted(key, row.version()) || (held != null && beats(held, row) && rows.isLive(held))) {
      mark(row);
    } else {
      mark(rows.put(key, row));
    }
  }

  private void meetRow(byte[] key, Entry row, Meetings meetings) {
    Entry held = rows.get(key);
    if (isDeleted(key, row.version())) {
      mark(row);
      return;
    }
    if (held != null && held.file().isPending()) {
      // The committer of the held row will meet this one, and always removes it.
      return;
    }
    boolean isDoubled = held != null && rows.isLive(held);
    if (held != null && isDoubled && beats(held, row)) {
      meetings.doubled(placeOf(row));
      return;
    }
    rows.put(key, row);
    meetings.taken(key, placeOf(row));
    if (held != null && isDoubled) {
      meetings.doubled(placeOf(held));
    }
  }

  private static Place placeOf(Entry entry) {
    return new Place(entry.version(), entry.file().location, entry.position());
  }

  private void meetTombstone(byte[] key, Entry tombstone) {
    if (!isDeleted(key, tombstone.version())) {
      tombstones().put(key, tombstone);
    }
    Entry row = rows.get(key);
    if (row != null && row.compareVersionTo(tombstone.version()) <= 0) {
      mark(row);
      rows.remove(key);
    }
  }

  private static boolean beats(Entry one, Entry other) {
    int order = one.compareVersionTo(other.version());
    return order != 0
        ? order > 0
        : one.file().winsTie(one.position(), other.file(), other.position());
  }

  private void mark(@Nullable Entry loser) {
    if (loser != null) {
      mark(loser.file().location, loser.position());
    }
  }

  private TableIndex tombstones() {
    return Objects.requireNonNull(tombstones, "This sink keeps no delete markers");
  }
}
