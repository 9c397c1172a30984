package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.erasure.ViewRecord;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits batches, one snapshot each. It assumes only that they come in order. Others may write the
 * table at any moment, and {@link #commit} may be called again after any failure, whether or not
 * the catalog applied the commit.
 */
public final class TableCommitter {
  private static final int MAX_CONFLICTS = 20;

  /** Where a batch comes from. */
  public enum Origin {
    /** Written since the job last started. */
    LIVE,
    /** The same, after a try that failed and may have landed. */
    RETRIED,
    /** Found in a checkpoint or savepoint, which may be of any age. */
    RESTORED
  }

  private final SinkTables tables;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private final @Nullable PublishRule gate;
  private final MaintenanceTurns turns;
  private LiveFiles rowFiles;
  private @Nullable LiveFiles tombstoneFiles;
  private final MaintenanceTurns tombstoneTurns;

  public TableCommitter(SinkTables tables, SinkLayout layout, WriterLimits limits) {
    this(tables, layout, limits, null);
  }

  public TableCommitter(
      SinkTables tables, SinkLayout layout, WriterLimits limits, @Nullable PublishRule gate) {
    this.gate = gate;
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.turns = new MaintenanceTurns(tables.main());
    this.rowFiles = LiveFiles.none(tables.main());
    Table companion = tables.tombstones();
    this.tombstoneTurns = companion == null ? turns : new MaintenanceTurns(companion);
    this.tombstoneFiles = companion == null ? null : LiveFiles.none(companion);
  }

  /**
   * Returns once the batch is in the table.
   *
   * @throws ConflictException if it never can be
   */
  public void commit(Batch batch, Origin origin) {
    TableMetadata head = turns.headOnceFree();
    if (!admits(batch, origin, head)) {
      return;
    }
    BatchFiles files = BatchFiles.of(batch, tables, layout.tableName());
    if (origin != Origin.LIVE || mayBePurged(batch, head)) {
      requireFiles(files, origin);
    }
    try (ConcurrentWriteResolver settlement =
        new ConcurrentWriteResolver(batch, files, tables, layout, limits)) {
      for (int conflicts = 1; ; conflicts++) {
        List<String> scratch = new ArrayList<>();
        try {
          commitOn(head, batch, settlement, scratch);
          return;
        } catch (CommitFailedException conflict) {
          SnapshotMark settled = SnapshotMark.of(head.currentSnapshot());
          head = turns.headOnceFree();
          if (!admits(batch, origin, head)) {
            return;
          }
          // Only now is it certain that the commit did not land, unless it was rolled back since.
          if (head.snapshots().stream()
              .map(Snapshot::manifestListLocation)
              .noneMatch(scratch::contains)) {
            CatalogUtil.deleteFiles(tables.main().io(), scratch, "uncommitted");
          }
          // After a rollback the settlement may hold marks from rows that are gone: start afresh.
          if (conflicts == MAX_CONFLICTS || settled.isRolledBackIn(tables.main(), head)) {
            throw conflict;
          }
          requireFiles(settlement.files(), origin);
        }
      }
    }
  }

  /** A purge goes by clocks to tell a dead writer's files from those of one that has just begun. */
  private boolean mayBePurged(Batch batch, TableMetadata head) {
    return ViewRecord.purges(head.properties()) > 0
        && !StoredProgress.read(tables.main(), head)
            .of(layout.job())
            .batch()
            .writers()
            .keySet()
            .containsAll(batch.progress().batch().writers().keySet());
  }

  /** A batch that landed and was rolled back loses its files when that snapshot expires. */
  private void requireFiles(BatchFiles files, Origin origin) {
    Optional<String> missing = files.findMissing(tables);
    if (missing.isPresent()) {
      throw BatchAdmission.refusal(
          layout,
          "the %s file %s no longer exists"
              .formatted(
                  origin == Origin.RESTORED ? "restored state's" : "batch's", missing.get()));
    }
  }

  private boolean admits(Batch batch, Origin origin, TableMetadata head) {
    return BatchAdmission.admits(batch, origin, layout, tables.main(), head);
  }

  private void commitOn(
      TableMetadata head, Batch batch, ConcurrentWriteResolver settlement, List<String> scratch) {
    StoredProgress stored = StoredProgress.read(tables.main(), head);
    ErasedRowRemoval cleansing = new ErasedRowRemoval(batch, head, tables, layout);
    SnapshotMark tombstones =
        commitTombstones(stored.tombstones(), batch, settlement.files(), cleansing);
    StoredProgress next = stored.with(layout.job(), batch, tombstones, head.nextSequenceNumber());
    RowChanges changes;
    if (layout.isKeyed()) {
      rowFiles = rowFiles.at(head.currentSnapshot());
      Map<String, RoaringBitmap> marks =
          settlement.against(
              head, rowFiles, tombstoneFiles, stored.truncation(), next.truncation());
      changes =
          RowChanges.merging(
              cleansing.clean(tables.main(), settlement.files().rows(), marks),
              marks,
              rowFiles,
              DeleteWriter.forTable(tables.main()));
    } else {
      changes =
          RowChanges.appending(cleansing.clean(tables.main(), settlement.files().rows(), Map.of()));
    }
    GatedCommit commit =
        new GatedCommit(
            new CommitDraft(tables.main(), head),
            changes,
            new NewRows.InFiles(tables.main(), layout.rows(), changes.added()),
            stored,
            next);
    try {
      commit.publish(gate);
    } catch (CommitFailedException conflict) {
      scratch.addAll(commit.scratch());
      throw conflict;
    }
    cleansing.deleteOriginals();
  }

  private SnapshotMark commitTombstones(
      SnapshotMark named, Batch batch, BatchFiles files, ErasedRowRemoval cleansing) {
    if (tombstoneFiles == null) {
      return named;
    }
    Table table = tombstoneFiles.table();
    TableMetadata head = tombstoneTurns.headOnceFree();
    Snapshot inForce = Tombstones.inForce(head, named);
    tombstoneFiles = tombstoneFiles.at(inForce);
    return TombstoneCommit.publish(
        table, head, inForce, cleansing.tombstones(table, files), batch.id());
  }
}
