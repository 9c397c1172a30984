package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.index.KeyOwnership;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.internal.write.TableWriter.Share;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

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
  private final Map<String, DataFile> uncommitted = new HashMap<>();

  private WriterAttempt(SinkTables tables, SinkLayout layout, WriterLimits limits, Share share) {
    this.tables = tables;
    this.layout = layout;
    this.share = share;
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
    return index.bytesOnDisk() + (newestChanges == null ? 0 : newestChanges.index().bytesOnDisk());
  }

  void close() {
    try (newestChanges) {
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
    for (DataFile file : rowFiles.all()) {
      PartitionSpec spec = Objects.requireNonNull(heads.main().spec(file.specId()));
      if (ownership.mayHoldKeysOf(share.writer(), file, spec)) {
        if (coldPartitions.setAsideIfCold(file)) {
          index.forgetRows(file);
        } else {
          index.readRows(file, this::owns);
        }
      }
    }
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
      index.readRows(file, this::owns);
    }
  }

  @SuppressWarnings("UnusedVariable") // The signature is KeyIndex.Wanted's.
  private boolean owns(RowData identity, byte[] key, int position) {
    return ownership.ownerOf(identity) == share.writer();
  }
}
