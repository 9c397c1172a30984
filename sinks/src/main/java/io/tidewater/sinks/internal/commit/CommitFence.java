package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.StoredProgress;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * A killed job's last commit may still be on its way to the catalog. Once anything else is
 * committed, it can no longer land. A job that is alive just tries again, so a second copy of a
 * pipeline is found out as before.
 */
public final class CommitFence {
  private static final String PROPERTY = "tidewater.fence";

  private CommitFence() {}

  /** Refreshes the table, which no commit that was sent before this call can change any more. */
  public static void raise(Table table) {
    CommitDraft draft = new CommitDraft(table, SinkTables.refresh(table));
    if (RestHeadCheck.isRest(SinkTables.operations(StagedOperations.under(table)))) {
      // A REST catalog refuses a commit only if the current snapshot has changed.
      StoredProgress progress = StoredProgress.read(table, draft.current());
      if (progress.jobs().isEmpty()) {
        // A snapshot would count as published, and a rollback could take other tables back to it.
        return;
      }
      draft.commit(
          draft.table().newAppend(),
          progress.carried(progress.tombstones(), draft.current().nextSequenceNumber()));
    } else {
      draft.table().updateProperties().set(PROPERTY, RandomIds.next()).commit();
    }
    try {
      draft.publish();
    } catch (CommitFailedException overtaken) {
      // The commit that came first was either the late one, or has shut it out as well.
    }
    table.refresh();
  }
}
