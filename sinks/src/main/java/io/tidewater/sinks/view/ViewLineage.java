package io.tidewater.sinks.view;

import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/** What the snapshots of a view's table tell of how it came to be as it is. */
@Internal
public final class ViewLineage {
  private ViewLineage() {}

  /** Whether another engine has changed rows since the last rebuild, in a snapshot that remains. */
  public static boolean isEdited(Table table) {
    TableMetadata head = SinkTables.operations(table).current();
    return StoredProgress.read(table, head).isEditedSinceTruncate(head);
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
