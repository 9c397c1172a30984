package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.StagedOperations;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.util.SnapshotUtil;

/** Takes a table back to an earlier snapshot: its rows, its progress and its tombstones. */
public final class Rollback {
  private Rollback() {}

  /**
   * Rolls the table back. A job that is writing it stops, and must start again without Flink's
   * state.
   *
   * @throws TableConflictException if the snapshot is not the current one or an ancestor, or its
   *     progress has expired
   */
  public static void to(Catalog catalog, String table, long snapshotId) {
    rewind(
        catalog,
        table,
        draft -> {
          if (!SnapshotUtil.currentAncestorIds(draft.table()).contains(snapshotId)) {
            throw new TableConflictException(
                "Table %s has no snapshot %d in its history.".formatted(table, snapshotId));
          }
          draft.table().manageSnapshots().rollbackTo(snapshotId).commit();
        });
  }

  /**
   * Drops the commits that a gate has staged, as a rollback also does. Running jobs stop likewise.
   */
  public static void discardStaged(Catalog catalog, String table) {
    rewind(catalog, table, draft -> {});
  }

  private static void rewind(Catalog catalog, String table, Consumer<CommitDraft> ofMain) {
    MaintainedTable kept = MaintainedTable.load(catalog, table).published();
    kept.commit(
        (draft, scratch) -> {
          ofMain.accept(draft);
          if (StagedOperations.isStaged(draft.current())) {
            draft.table().manageSnapshots().removeBranch(StagedOperations.BRANCH).commit();
            draft.table().updateProperties().remove(StagedOperations.BASE).commit();
          }
          draft.copyProgress();
        });
    if (kept.tombstones != null) {
      kept.tombstones.rewindTo(kept.progress().tombstones());
    }
  }
}
