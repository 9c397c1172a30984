package io.tidewater.jobs.progress;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.ProgressKeys;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** A table's current snapshot and its ancestors, and where the live job stood at each. */
public final class SnapshotLineage {
  private final Table table;

  private final List<Snapshot> snapshots = new ArrayList<>();

  public SnapshotLineage(Table table) {
    this.table = table;

    SnapshotUtil.currentAncestors(table).forEach(snapshots::add);
    Collections.reverse(snapshots);
  }

  /** Oldest first. */
  public List<Snapshot> snapshots() {
    return snapshots;
  }

  /**
   * The live job's progress if the table were rolled back to this snapshot.
   *
   * @throws TableConflictException if that has expired
   */
  public Progress liveAt(Snapshot snapshot) {
    return TableProgress.of(TableScans.asOf(table, snapshot.snapshotId()), ProgressKeys.LIVE);
  }

  /** Whether an erasure has since deleted keys for late events that Kafka no longer has. */
  public boolean hasErasedLateEventsAfter(Snapshot snapshot) {
    Progress then =
        TableProgress.of(TableScans.asOf(table, snapshot.snapshotId()), ProgressKeys.ERASE);
    return !then.batch().id().equals(TableProgress.of(table, ProgressKeys.ERASE).batch().id());
  }

  /** The progress at the snapshot of that index; none before the oldest, or if it has expired. */
  Progress liveOrNoneAt(int index) {
    try {
      return index < 0 ? Progress.NONE : liveAt(snapshots.get(index));
    } catch (TableConflictException expired) {
      return Progress.NONE;
    }
  }

  /**
   * The index of the oldest snapshot whose progress has reached some point, which all later ones
   * then have too; the number of snapshots if none has.
   */
  public int firstThat(Predicate<Progress> hasReached) {
    int low = 0;
    int high = snapshots.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test(hasReached, snapshots.get(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  public static Instant timeOf(Snapshot snapshot) {
    return Instant.ofEpochMilli(snapshot.timestampMillis());
  }

  private boolean test(Predicate<Progress> hasReached, Snapshot snapshot) {
    try {
      return hasReached.test(liveAt(snapshot));
    } catch (TableConflictException expired) {
      // Only the oldest can have lost their progress: those of other engines, before the job's.
      return false;
    }
  }
}
