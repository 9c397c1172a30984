package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.state.StoredProgress;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The newest state of a table, with its progress and the tombstones that belong to it. */
record LatestSnapshots(TableMetadata main, StoredProgress progress, @Nullable Snapshot tombstones) {

  static LatestSnapshots refresh(SinkTables tables) {
    // In this order, the tombstone table is sure to have the snapshot that the main one names.
    TableMetadata main = SinkTables.refresh(tables.main());
    StoredProgress progress = StoredProgress.read(tables.main(), main);
    Table companion = tables.tombstones();
    return new LatestSnapshots(
        main,
        progress,
        companion == null
            ? null
            : Tombstones.inForce(SinkTables.refresh(companion), progress.tombstones()));
  }

  /** Whether an index that was built at this snapshot may be void. */
  boolean mayHaveUndone(SnapshotMark base, Table table) {
    return switch (base.fateIn(table, main)) {
      case KEPT -> false;
      case UNDONE -> true;
      // A job's commit records the rollbacks before it.
      case UNKNOWN -> base.sequence() > progress.sequence();
    };
  }
}
