package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.Gate;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.progress.Progress;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A snapshot that goes where its {@link Gate} sends it. */
public record GatedCommit(
    CommitDraft draft,
    RowChanges changes,
    NewRows newRows,
    StoredProgress stored,
    StoredProgress next)
    implements Gate.Candidate {

  /**
   * Commits if the table is still at the draft's base; else throws {@code CommitFailedException}.
   */
  public void publish(@Nullable Gate gate) {
    if (gate == null) {
      commit(next);
      draft.publish();
      return;
    }
    Gate.Verdict verdict = gate.judge(this);
    boolean publishes = verdict.publishes() && !StagedOperations.hasDiverged(draft.realBase());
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

  @Override
  public Progress before(String job) {
    return stored.of(job);
  }

  @Override
  public Progress after(String job) {
    return next.of(job);
  }

  @Override
  public Map<String, String> notes() {
    return stored.of(StoredProgress.GATE).notes();
  }

  @Override
  public boolean isBehindOthers() {
    return StagedOperations.isStaged(draft.realBase());
  }

  @Override
  public long rows() {
    return newRows.count();
  }

  @Override
  public long nullsIn(String column) {
    return newRows.nullsIn(column);
  }
}
