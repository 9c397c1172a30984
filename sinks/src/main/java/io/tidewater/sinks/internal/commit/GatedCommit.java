package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.Gate;
import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.StoredProgress;
import io.tidewater.sinks.internal.files.Records;
import io.tidewater.sinks.progress.Progress;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that goes where its {@link Gate} sends it.
 *
 * @param columns those that the gate may ask about, with the table's field ids
 */
public record GatedCommit(
    Draft draft, RowChanges changes, Schema columns, StoredProgress stored, StoredProgress next)
    implements Gate.Candidate {

  /**
   * Commits if the table is still at the draft's base; else throws {@code CommitFailedException}.
   */
  public void publish(@Nullable Gate gate) {
    if (gate == null) {
      draft.commit(changes.update(draft.table()), next);
      draft.publish();
      return;
    }
    Gate.Verdict verdict = gate.judge(this);
    boolean publishes = verdict.publishes() && !StagedOperations.hasDiverged(draft.realBase());
    draft.commit(changes.update(draft.table()), next.noting(StoredProgress.GATE, verdict.notes()));
    draft.publish(publishes ? StagedOperations.Landing.MAIN : StagedOperations.Landing.BRANCH);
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
    return changes.added().stream().mapToLong(DataFile::recordCount).sum();
  }

  @Override
  public long nullsIn(String column) {
    int id = columns.columns().get(Layout.position(columns, column)).fieldId();
    return changes.added().stream().mapToLong(file -> nullsIn(id, file)).sum();
  }

  private long nullsIn(int id, DataFile file) {
    Long counted = file.nullValueCounts() == null ? null : file.nullValueCounts().get(id);
    if (counted != null) {
      return counted;
    }
    // Iceberg keeps no count for a nested column, or where the table turns its metrics off.
    AtomicLong nulls = new AtomicLong();
    Records.forEach(
        draft.table(),
        file,
        new Schema(draft.current().schema().findField(id)),
        position -> true,
        (row, position) -> nulls.addAndGet(row.get(0) == null ? 1 : 0));
    return nulls.get();
  }
}
