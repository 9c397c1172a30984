package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.MovedRows;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.index.KeyOwnership;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.merge.VersionedRow;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.internal.stored.StoredRows;
import io.tidewater.sinks.internal.write.TableWriter.Share;
import io.tidewater.sinks.model.VersionsColumn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A writer's index, kept in step with the table. The attempt's id is in the names of its files, and
 * vouches that the index has seen their rows; so an index that is built again gets a new one.
 */
final class WriterAttempt {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final Share share;
  private final KeyOwnership ownership;
  private final FileNames names;
  private final KeyIndex index;
  private final @Nullable NewestChanges newestChanges;
  private final ColdPartitions coldPartitions;
  private LiveFiles rowFiles;
  private @Nullable LiveFiles tombstoneFiles;
  private long committedPart;
  private Truncation truncation = Truncation.NONE;
  private byte[] truncatedAt = VersionedRow.NEVER;
  private final Map<String, DataFile> uncommitted = new HashMap<>();
  private final Path directory;

  /** Null until the table's rows are merged. */
  private @Nullable StoredRows stored;

  /** The last base whose files were all read. */
  private SnapshotMark caughtUpWith = SnapshotMark.EMPTY;

  private WriterAttempt(SinkTables tables, SinkLayout layout, WriterLimits limits, Share share) {
    this.tables = tables;
    this.layout = layout;
    this.share = share;
    this.directory = limits.indexPath();
    this.ownership = new KeyOwnership(layout, layout.identity(), share.writers());
    this.names =
        new FileNames(
            layout.job(),
            new FileNames.Origin(RandomIds.timed(), ownership.scheme(), share.writer()));
    this.coldPartitions = new ColdPartitions(layout, limits.coldAfterParts());
    this.rowFiles = LiveFiles.none(tables.main());
    Table companion = tables.tombstones();
    this.tombstoneFiles = companion == null ? null : LiveFiles.none(companion);
    this.index = new KeyIndex(tables, layout, limits.indexPath());
    this.newestChanges =
        layout.guarded().key().equals(layout.key())
            ? null
            : new NewestChanges(tables, layout, limits.indexPath(), share);
  }

  static WriterAttempt start(
      SinkTables tables,
      SinkLayout layout,
      WriterLimits limits,
      Share share,
      LatestSnapshots heads) {
    WriterAttempt attempt = new WriterAttempt(tables, layout, limits, share);
    try {
      attempt.catchUp(heads, 0);
    } catch (RuntimeException e) {
      attempt.close();
      throw e;
    }
    return attempt;
  }

  KeyIndex index() {
    return index;
  }

  /** The index whose keys are those of {@link SinkLayout#guarded}. */
  KeyIndex guardedIndex() {
    return newestChanges == null ? index : newestChanges.index();
  }

  boolean isMerging() {
    return stored != null;
  }

  /** From the first call on, the index leaves it to merges to mark rows. */
  StoredRows stored() {
    if (stored == null) {
      stored = new StoredRows(layout, rowFiles, tombstoneFiles, directory);
    }
    return stored;
  }

  /** The marks since the last call, for this part. */
  Map<String, RoaringBitmap> takeMarks(long part) {
    Map<String, RoaringBitmap> marks = index.takeMarks();
    if (stored != null) {
      stored.handOver(part, marks);
    }
    return marks;
  }

  Truncation truncation() {
    return truncation;
  }

  /** Records the row that was just written to the file. */
  void addRow(BufferedRow row, OpenFile file, long part) {
    index.addRow(row.key, row.version, file, part);
    if (newestChanges != null) {
      newestChanges.add(row, file, part);
    }
  }

  long indexBytes() {
    return index.bytesOnDisk()
        + (stored == null ? 0 : stored.cache().bytesOnDisk())
        + (newestChanges == null ? 0 : newestChanges.index().bytesOnDisk());
  }

  void close() {
    try (newestChanges;
        StoredRows unused = stored) {
      index.close();
    }
  }

  FileNames names() {
    return names;
  }

  BatchPart.Bases bases() {
    return new BatchPart.Bases(
        rowFiles.mark(), tombstoneFiles == null ? SnapshotMark.EMPTY : tombstoneFiles.mark());
  }

  /** Reads the files that others added since the last base, and forgets those that are gone. */
  void catchUp(LatestSnapshots heads, long part) {
    LatestSnapshots[] newest = {heads};
    ExpiredFiles.retry()
        .recovering(
            failure -> {
              newest[0] = LatestSnapshots.refresh(tables);
              if (newest[0].mayHaveUndone(rowFiles.mark(), tables.main())) {
                // What was read is void, and the new base would hide that.
                throw failure;
              }
            })
        .run(() -> read(newest[0], part));
  }

  private void read(LatestSnapshots heads, long part) {
    rowFiles = rowFiles.at(heads.main().currentSnapshot());
    tombstoneFiles = tombstoneFiles == null ? null : tombstoneFiles.at(heads.tombstones());
    committedPart =
        heads
            .progress()
            .of(layout.job())
            .batch()
            .writers()
            .getOrDefault(names.attempt(), committedPart);
    index.moveTo(rowFiles, tombstoneFiles, number -> number <= committedPart);
    uncommitted.keySet().removeIf(location -> !index.isPending(location));
    truncation = heads.progress().truncation();
    truncatedAt = HexFormat.of().parseHex(truncation.version());
    if (isMerging() || VersionsColumn.in(heads.main().schema()) != null) {
      stored().moveTo(rowFiles, tombstoneFiles, committedPart, index);
    }

    if (tombstoneFiles != null) {
      for (DataFile file : tombstoneFiles.all()) {
        // The tombstone table's field ids are its own, so its partitioning says nothing of buckets.
        if (ownership.mayHoldKeysOf(share.writer(), file, PartitionSpec.unpartitioned())) {
          index.readTombstones(file, this::owns);
        }
      }
    }
    if (newestChanges != null) {
      newestChanges.catchUp(heads.main(), rowFiles, number -> number <= committedPart);
    }
    coldPartitions.reset(heads.main().specs(), part);
    List<DataFile> unread = new ArrayList<>();
    for (DataFile file : rowFiles.all()) {
      if (mayHoldOwnKeys(file, heads.main())) {
        if (coldPartitions.setAsideIfCold(file)) {
          index.forgetRows(file);
        } else if (!index.has(file.location())) {
          unread.add(file);
        }
      }
    }
    if (areCachedRowsMovedTo(unread, heads.main())) {
      stored().whileRowsMove(() -> unread.forEach(this::readRows));
    } else {
      unread.forEach(this::readRows);
    }
    caughtUpWith = rowFiles.mark();
  }

  private boolean areCachedRowsMovedTo(List<DataFile> unread, TableMetadata head) {
    return stored != null
        && !stored.cache().isEmpty()
        && !unread.isEmpty()
        && unread.stream().allMatch(file -> FileNames.isCopy(file.location()))
        && MovedRows.areAllSince(
            caughtUpWith, tables.main(), head, file -> isOwn(file) || !mayHoldOwnKeys(file, head));
  }

  private boolean isOwn(DataFile file) {
    FileNames.Origin origin = FileNames.originOf(file.location());
    return origin != null && origin.attempt().equals(names.attempt());
  }

  private boolean mayHoldOwnKeys(DataFile file, TableMetadata head) {
    return ownership.mayHoldKeysOf(
        share.writer(), file, Objects.requireNonNull(head.spec(file.specId())));
  }

  private void readRows(DataFile file) {
    if (stored == null) {
      index.readRows(file, this::owns);
    } else {
      index.readRows(file, this::owns, stored);
    }
  }

  /** The highest version of the key that a delete or a truncation rules out. */
  byte[] deletedUpTo(byte[] key) {
    byte[] tombstone = index.deletedAt(key);
    return tombstone == null || Arrays.compareUnsigned(tombstone, truncatedAt) < 0
        ? truncatedAt
        : tombstone;
  }

  /** Whether an event may change its key's row although that is no older. */
  boolean mayChangeOlderValues(byte[] key, byte[] version) {
    KeyIndex.Place row = stored == null ? null : index.lastRow(key);
    return row != null
        && Arrays.compareUnsigned(row.version(), version) >= 0
        && stored().mayHaveOlderValues(row);
  }

  /** Whether a delete or a truncation rules out this version of the key. */
  boolean isDeleted(byte[] key, byte[] version) {
    return truncation.removes(version) || index.isDeleted(key, version);
  }

  /** Whether a row of this version would be the key's newest. */
  boolean isNewest(byte[] key, byte[] version) {
    return !truncation.removes(version) && index.isNewest(key, version);
  }

  /** Remembers one of the attempt's own files until a snapshot shows it. */
  void closed(DataFile file) {
    uncommitted.put(file.location(), file.copyWithoutStats());
  }

  /** A closed file that the index has a row in. */
  DataFile fileAt(String location) {
    DataFile live = rowFiles.find(location);
    return live != null ? live : Objects.requireNonNull(uncommitted.get(location), location);
  }

  /** Makes sure that the index has every file that could hold this row's key. */
  void prepareFor(RowForm form, RowData row, long part) {
    for (DataFile file : coldPartitions.warmUp(form, row, part)) {
      readRows(file);
    }
  }

  @SuppressWarnings("UnusedVariable") // The signature is KeyIndex.Wanted's.
  private boolean owns(RowData identity, byte[] key, int position) {
    return ownership.ownerOf(identity) == share.writer();
  }

  /** The closed files, committed or not, that may hold rows of this writer's keys. */
  List<DataFile> filesWithOwnKeys() {
    TableMetadata head = SinkTables.operations(tables.main()).current();
    return Stream.concat(
            rowFiles.all().stream().filter(file -> mayHoldOwnKeys(file, head)),
            uncommitted.values().stream())
        .toList();
  }
}
