package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.state.StoredProgress;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A snapshot that goes where its {@link PublishRule} sends it. */
public record GatedCommit(
    CommitDraft draft,
    RowChanges changes,
    NewRows newRows,
    StoredProgress stored,
    StoredProgress next) {

  /**
   * Commits if the table is still at the draft's base; else throws {@code CommitFailedException}.
   */
  public void publish(@Nullable PublishRule gate) {
    if (gate == null) {
      if (!StagedOperations.isStaged(draft.realBase())) {
        draft.completeRebuild(next);
      }
      commit(next);
      draft.publish();
      return;
    }
    PublishRule.Decision verdict = gate.decide(this);
    boolean publishes = verdict.publishes() && !StagedOperations.hasDiverged(draft.realBase());
    if (publishes) {
      draft.completeRebuild(next);
    }
    commit(next.noting(StoredProgress.GATE, verdict.notes()));
    draft.publish(publishes ? StagedOperations.Landing.MAIN : StagedOperations.Landing.BRANCH);
  }

  private void commit(StoredProgress progress) {
    draft.commit(
        changes.update(draft.table()),
        changes.isEmpty() ? progress : progress.changingRowsSince(stored));
    draft.rememberRollbacks();
  }

  /** The files that only this try has any use for. */
  public Set<String> scratch() {
    Set<String> locations = new LinkedHashSet<>(draft.ownMetadata());
    changes.addedDeletes().forEach(file -> locations.add(file.location()));
    return locations;
  }
}
