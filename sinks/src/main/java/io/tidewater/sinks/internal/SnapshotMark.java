package io.tidewater.sinks.internal;

import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** A snapshot, named so that it can still be placed in the history after it has expired. */
public record SnapshotMark(long id, long sequence) {

  /** The state of a table before its first snapshot. */
  public static final SnapshotMark EMPTY = new SnapshotMark(-1, 0);

  public static SnapshotMark of(@Nullable Snapshot snapshot) {
    return snapshot == null
        ? EMPTY
        : new SnapshotMark(snapshot.snapshotId(), snapshot.sequenceNumber());
  }

  /** Whether the table's current snapshot shows that this one was undone. Expiry undoes nothing. */
  public boolean isRolledBackIn(TableMetadata table) {
    if (equals(EMPTY)) {
      return false;
    }
    Snapshot oldest = null;
    for (Snapshot ancestor : ancestry(table)) {
      if (ancestor.snapshotId() == id) {
        return false;
      }
      if (ancestor.sequenceNumber() < sequence) {
        return true;
      }
      oldest = ancestor;
    }
    if (oldest == null || oldest.parentId() == null) {
      return true;
    }
    // The very next snapshot shows by its parent whether this one was undone. Later ones cannot.
    return oldest.sequenceNumber() <= sequence + 1
        ? oldest.parentId() != id
        : UndoneSequences.include(sequence, table);
  }

  /** The current snapshot and those before it that have not expired, newest first. */
  public static Iterable<Snapshot> ancestry(TableMetadata table) {
    Snapshot head = table.currentSnapshot();
    return head == null ? List.of() : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot);
  }
}
