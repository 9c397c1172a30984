package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.DataFileSet;
import org.jspecify.annotations.Nullable;

/** The first half of a commit: see {@link Tombstones} for why it is harmless without the second. */
public final class TombstoneCommit {

  private TombstoneCommit() {}

  /**
   * Makes the table hold the tombstones in force and the batch's, and no others.
   *
   * @return the snapshot for the main table to name
   */
  public static SnapshotMark publish(
      Table table,
      TableMetadata head,
      @Nullable Snapshot inForce,
      List<DataFile> files,
      String batchId) {
    boolean mustRewind = !SnapshotMark.of(head.currentSnapshot()).equals(SnapshotMark.of(inForce));
    if (!mustRewind && files.isEmpty()) {
      return SnapshotMark.of(inForce);
    }
    if (mustRewind && isEarlierTry(table, head, inForce, files, batchId)) {
      return SnapshotMark.of(head.currentSnapshot());
    }
    CommitDraft draft = new CommitDraft(table, head);
    if (mustRewind && inForce != null) {
      draft.table().manageSnapshots().setCurrentSnapshot(inForce.snapshotId()).commit();
    } else if (mustRewind) {
      draft
          .table()
          .newDelete()
          .deleteFromRowFilter(Expressions.alwaysTrue())
          .set(Tombstones.BATCH, batchId)
          .commit();
    }
    if (!files.isEmpty()) {
      AppendFiles append = draft.table().newAppend().set(Tombstones.BATCH, batchId);
      files.forEach(append::appendFile);
      append.commit();
    }
    draft.publish();
    return SnapshotMark.of(draft.current().currentSnapshot());
  }

  /**
   * Whether this batch is the only one that is not yet in force. Rewinding it would undo
   * maintenance's work.
   */
  private static boolean isEarlierTry(
      Table table,
      TableMetadata head,
      @Nullable Snapshot inForce,
      List<DataFile> files,
      String batchId) {
    List<Snapshot> batches = new ArrayList<>();
    Long goal = inForce == null ? null : inForce.snapshotId();
    Long id = head.currentSnapshot() == null ? null : head.currentSnapshot().snapshotId();
    while (!Objects.equals(id, goal)) {
      Snapshot snapshot = id == null ? null : head.snapshot(id);
      if (snapshot == null) {
        return false;
      }
      if (snapshot.summary().containsKey(Tombstones.BATCH)) {
        batches.add(snapshot);
      }
      id = snapshot.parentId();
    }
    return batches.size() == 1
        && batchId.equals(batches.get(0).summary().get(Tombstones.BATCH))
        && DataFileSet.of(files)
            .equals(
                DataFileSet.of(
                    SnapshotChanges.builderFor(table)
                        .snapshot(batches.get(0))
                        .build()
                        .addedDataFiles()));
  }
}
