package io.tidewater.sinks;

import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.retry.Retry;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * The branch on which a {@link Gate} holds commits back. It exists only while it does, and all of
 * Tidewater's writers then go on from it, with a gate or without. {@link
 * io.tidewater.sinks.upkeep.Rollback#discardStaged} drops it.
 */
public final class Staging {
  /** The branch's name. */
  public static final String BRANCH = StagedOperations.BRANCH;

  private static final int MAX_CONFLICTS = 20;

  private Staging() {}

  /**
   * The table as its writers see it: with the branch, if there is one, in place of {@code main}.
   */
  public static Table view(Table table) {
    return StagedOperations.over(table);
  }

  /** Whether commits are staged. */
  public static boolean isHolding(Table table) {
    return StagedOperations.isStaged(real(table));
  }

  /**
   * Whether another engine has moved {@code main} meanwhile, so that they can only be discarded.
   */
  public static boolean hasDiverged(Table table) {
    return StagedOperations.hasDiverged(real(table));
  }

  /** The notes of the gate's last verdict. */
  public static Map<String, String> notes(Table table) {
    return TableProgress.of(view(table), StoredProgress.GATE).notes();
  }

  /**
   * Moves {@code main} to the branch, whatever the gate says. Running jobs go on.
   *
   * @return false if nothing was staged
   * @throws TableConflictException if it {@link #hasDiverged}
   */
  public static boolean publish(Table table) {
    Table view = view(table);
    // A try that was reported as failed may have landed, and left nothing to publish.
    AtomicBoolean hasTried = new AtomicBoolean();
    return Retry.onConflict(MAX_CONFLICTS)
        .recovering(conflict -> hasTried.set(true))
        .get(() -> publishOnce(view) || hasTried.get());
  }

  private static boolean publishOnce(Table view) {
    CommitDraft draft = new CommitDraft(view, SinkTables.refresh(view));
    if (!StagedOperations.isStaged(draft.realBase())) {
      return false;
    }
    if (StagedOperations.hasDiverged(draft.realBase())) {
      throw new TableConflictException(
          "Another engine has changed main of table %s since the data was staged, and publishing would undo that. Discard the data instead: the job then reads it again."
              .formatted(view.name()));
    }
    draft.completeRebuild(StoredProgress.read(view, draft.current()));
    draft.copyProgress();
    draft.publish(StagedOperations.Landing.MAIN);
    return true;
  }

  private static TableMetadata real(Table table) {
    return SinkTables.operations(StagedOperations.under(table)).current();
  }
}
