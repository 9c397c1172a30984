package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.MaintenanceTurns;
import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.commit.TombstoneCommit;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.retry.Retry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A table under maintenance, and the way to commit to it between the commits of a stream. */
final class MaintainedTable {
  private static final int MAX_CONFLICTS = 50;
  private static final int CONFLICTS_BEFORE_ASKING = 2;

  /** One try at a commit. */
  interface Attempt {
    /**
     * Changes the draft, or leaves it alone to give up. It adds the files that only this try needs.
     */
    void on(CommitDraft draft, List<String> scratch);
  }

  final String name;
  final Table table;
  final @Nullable MaintainedTable tombstones;
  private LiveFiles files;

  private MaintainedTable(String name, Table table, @Nullable MaintainedTable tombstones) {
    this.name = name;
    this.table = table;
    this.tombstones = tombstones;
    this.files = LiveFiles.forUpkeep(table);
  }

  /** Loads a table as its writers see it, with its tombstone table if it has one. */
  static MaintainedTable load(Catalog catalog, String name) {
    TableIdentifier main = TableIdentifier.parse(name);
    TableIdentifier companion = Tombstones.tableFor(main);
    Table table = StagedOperations.over(catalog.loadTable(main));
    MaintainedTable tombstones =
        Catalogs.find(catalog, companion)
            .filter(beside -> beside.schema().findField(Tombstones.DELETED_AT) != null)
            .map(beside -> new MaintainedTable(companion.toString(), beside, null))
            .orElse(null);
    return new MaintainedTable(name, table, tombstones);
  }

  /** The table's {@code main}, even while commits are staged. */
  MaintainedTable published() {
    return new MaintainedTable(name, StagedOperations.under(table), tombstones);
  }

  /** This table, then its tombstones. */
  List<MaintainedTable> both() {
    return tombstones == null ? List.of(this) : List.of(this, tombstones);
  }

  TableMetadata refresh() {
    return SinkTables.refresh(table);
  }

  /** The progress of the table as it is now. */
  StoredProgress progress() {
    return StoredProgress.read(table, refresh());
  }

  /** The table as it is in this metadata, whatever happens to it later. */
  Table at(TableMetadata metadata) {
    return new CommitDraft(table, metadata).table();
  }

  LiveFiles filesAt(TableMetadata metadata) {
    files = files.at(metadata.currentSnapshot());
    return files;
  }

  /** Commits on the very version that the attempt saw. False if it gave up. */
  boolean commit(Attempt attempt) {
    for (int conflicts = 1; ; conflicts++) {
      long start = System.nanoTime();
      CommitDraft draft = new CommitDraft(table, refresh());
      List<String> scratch = new ArrayList<>();
      attempt.on(draft, scratch);
      boolean hasChanges = draft.hasChanges();
      if (draft.current().properties().containsKey(MaintenanceTurns.PROPERTY)) {
        draft.table().updateProperties().remove(MaintenanceTurns.PROPERTY).commit();
      }
      try {
        if (draft.hasChanges()) {
          draft.publish();
        }
        return hasChanges;
      } catch (CommitFailedException conflict) {
        Snapshot tried = draft.current().currentSnapshot();
        List<String> own = draft.ownMetadata();
        // A client that retried may report a commit as failed that landed.
        if (!own.isEmpty()) {
          TableMetadata head = refresh();
          if (head.snapshot(tried.snapshotId()) != null) {
            return true;
          }
          if (!SnapshotMark.of(tried).isRolledBackIn(table, head)) {
            // The history that would tell has expired, so its files may be live.
            throw new CommitStateUnknownException(conflict);
          }
        }
        scratch.addAll(own);
        CatalogUtil.deleteFiles(table.io(), scratch, "uncommitted");
        if (conflicts == MAX_CONFLICTS) {
          throw conflict;
        }
        if (conflicts % CONFLICTS_BEFORE_ASKING == 0) {
          askForTurn(Duration.ofNanos(System.nanoTime() - start).multipliedBy(2L + conflicts));
        }
      }
    }
  }

  /** Commits an update to the draft, as a snapshot that carries every job's progress forward. */
  void carrying(CommitDraft draft, SnapshotUpdate<?> update) {
    boolean movesBase =
        StagedOperations.isStaged(draft.current())
            && !StagedOperations.hasDiverged(draft.current());
    commitWithProgress(draft, update);
    if (movesBase) {
      // Only an erasure changes main under the branch, and it does the same to the branch.
      draft
          .table()
          .updateProperties()
          .set(StagedOperations.BASE, StagedOperations.idOfMain(draft.current()))
          .commit();
    }
  }

  private void commitWithProgress(CommitDraft draft, SnapshotUpdate<?> update) {
    StoredProgress progress = StoredProgress.read(table, draft.current());
    if (progress.jobs().isEmpty()) {
      update.commit();
      return;
    }
    SnapshotMark named =
        tombstones == null
            ? progress.tombstones()
            : SnapshotMark.of(Tombstones.inForce(tombstones.refresh(), progress.tombstones()));
    draft.commit(update, progress.carried(named, draft.current().nextSequenceNumber()));
  }

  /**
   * Takes the tombstone table back to what is in force, and has a new snapshot of this table name
   * that.
   */
  void settleTombstones() {
    MaintainedTable companion = Objects.requireNonNull(tombstones);
    commit(
        (draft, scratch) -> {
          StoredProgress progress = StoredProgress.read(table, draft.current());
          SnapshotMark named = companion.rewindTo(progress.tombstones());
          if (!progress.jobs().isEmpty()) {
            draft.commit(
                draft.table().newAppend(),
                progress.carried(named, draft.current().nextSequenceNumber()));
          }
        });
  }

  /**
   * For a tombstone table: leaves it with just the tombstones in force under that name, and returns
   * their snapshot.
   */
  SnapshotMark rewindTo(SnapshotMark named) {
    return rewindTo(named, List.of(), "upkeep");
  }

  /** Commits these files of tombstones, and has a new snapshot of this table put them in force. */
  void addTombstones(List<DataFile> added) {
    MaintainedTable companion = Objects.requireNonNull(tombstones);
    String batch = "erasure" + RandomIds.timed();
    commit(
        (draft, scratch) -> {
          StoredProgress progress = StoredProgress.read(table, draft.current());
          SnapshotMark named = companion.rewindTo(progress.tombstones(), added, batch);
          draft.commit(
              draft.table().newAppend(),
              progress.carried(named, draft.current().nextSequenceNumber()));
        });
  }

  private SnapshotMark rewindTo(SnapshotMark named, List<DataFile> added, String batch) {
    return Retry.onConflict(MAX_CONFLICTS)
        .get(
            () -> {
              TableMetadata head = refresh();
              return TombstoneCommit.publish(
                  table, head, Tombstones.inForce(head, named), added, batch);
            });
  }

  private void askForTurn(Duration duration) {
    try {
      MaintenanceTurns.ask(table, duration);
    } catch (CommitFailedException e) {
      LoggerFactory.getLogger(MaintainedTable.class)
          .debug("Could not ask for a turn on {}", name, e);
    }
  }
}
