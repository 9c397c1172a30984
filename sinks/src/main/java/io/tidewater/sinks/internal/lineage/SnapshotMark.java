package io.tidewater.sinks.internal.lineage;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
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

  /** What has become of a snapshot. Expiry undoes nothing, but may hide what has. */
  public enum Fate {
    KEPT,
    UNDONE,
    UNKNOWN
  }

  /** Whether this version of the table shows that the snapshot was undone. */
  public boolean isRolledBackIn(Table table, TableMetadata head) {
    return fateIn(table, head) == Fate.UNDONE;
  }

  public Fate fateIn(Table table, TableMetadata head) {
    return fate(head, goal -> AncestorWalk.follow(table.io(), head, goal));
  }

  /** The same from the snapshots that have not expired, which reads no file. */
  Fate fateWithin(TableMetadata head) {
    return fate(head, goal -> AncestorWalk.within(head, goal));
  }

  private Fate fate(TableMetadata head, Function<Reach, AncestorWalk> walk) {
    if (equals(EMPTY)) {
      return Fate.KEPT;
    }
    if (head.currentSnapshot() == null) {
      return Fate.UNDONE;
    }
    AncestorWalk trail = walk.apply(new Reach(this));
    if (trail.end() != AncestorWalk.End.LOST) {
      return isOrPrecedes(trail.last()) ? Fate.KEPT : Fate.UNDONE;
    }
    // A parent loses its id only when it expires, and this snapshot has not.
    boolean isCutOff = trail.last().parentId() == null && head.snapshot(id) != null;
    return isCutOff || UndoneSequences.include(sequence, head) ? Fate.UNDONE : Fate.UNKNOWN;
  }

  private boolean isOrPrecedes(Snapshot snapshot) {
    return snapshot.snapshotId() == id || Objects.equals(snapshot.parentId(), id);
  }

  /** An ancestor that tells the mark's fate. The very next snapshot does so by its parent. */
  private record Reach(SnapshotMark mark) implements Predicate<Snapshot> {
    @Override
    public boolean test(Snapshot snapshot) {
      long newestThatTells = mark.sequence + (snapshot.parentId() == null ? 0 : 1);
      // All snapshots from format 1 have the number 0.
      return mark.isOrPrecedes(snapshot)
          || (mark.sequence > 0 && snapshot.sequenceNumber() <= newestThatTells);
    }
  }

  /** The current snapshot and those before it that have not expired, newest first. */
  public static Iterable<Snapshot> ancestry(TableMetadata table) {
    Snapshot head = table.currentSnapshot();
    return head == null ? List.of() : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot);
  }
}
