package io.tidewater.sinks.view;

import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** What the snapshots of a view's table tell of how it came to be as it is. */
@Internal
public final class ViewLineage {
  private ViewLineage() {}

  /** Whether another engine has changed rows since the last rebuild, in a snapshot that remains. */
  public static boolean isEdited(Table table) {
    long rebuilt =
        StoredProgress.read(table, SinkTables.operations(table).current()).truncation().sequence();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (snapshot.sequenceNumber() <= rebuilt) {
        break;
      }
      if (rebuilt > 0
          && !StoredProgress.isIn(snapshot)
          && !DataOperations.REPLACE.equals(snapshot.operation())) {
        return true;
      }
    }
    return false;
  }

  /** Whether a snapshot with this step was committed, and then rolled back or discarded. */
  static boolean hasUndone(Table table, String build, long step) {
    Set<Long> ancestors = Set.copyOf(SnapshotUtil.currentAncestorIds(table));
    for (Snapshot snapshot : table.snapshots()) {
      if (!ancestors.contains(snapshot.snapshotId())
          && StoredProgress.isIn(snapshot)
          && ViewProgress.of(TableScans.asOf(table, snapshot.snapshotId()))
              .filter(then -> then.build().equals(build) && then.step() == step)
              .isPresent()) {
        return true;
      }
    }
    return false;
  }
}
