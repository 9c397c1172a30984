package io.tidewater.jobs.many.status;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.Cut;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Goes back through the live job's batches on a table's {@code main}, one at a time. */
final class BatchCursor {
  final String name;

  private final Table table;

  /** The newest snapshot with the batch; null before the first batch. */
  private @Nullable Snapshot snapshot;

  private Progress live;

  BatchCursor(String name, Table table) {
    this.name = name;
    this.table = table;
    this.snapshot = table.currentSnapshot();
    this.live = TableProgress.of(table, ProgressKeys.LIVE);
  }

  /** Its number is 0 before the first. */
  Progress.LastBatch batch() {
    return live.batch();
  }

  /** Empty for a batch that a pipeline with one table wrote before this one moved in. */
  Optional<Cut> cut() {
    return Cut.in(live);
  }

  /** Empty before the first batch. */
  Optional<Long> snapshotId() {
    return Optional.ofNullable(batch().number() == 0 ? null : snapshot).map(Snapshot::snapshotId);
  }

  /** False if the batch before has expired. */
  boolean stepBack() {
    long from = batch().number();
    while (batch().number() == from) {
      Long parent = snapshot == null ? null : snapshot.parentId();
      if (parent == null || from == 1) {
        snapshot = null;
        live = Progress.NONE;
        return true;
      }
      snapshot = table.snapshot(parent);
      if (snapshot == null) {
        return false;
      }
      try {
        live = TableProgress.of(TableScans.asOf(table, parent), ProgressKeys.LIVE);
      } catch (TableConflictException expired) {
        return false;
      }
    }
    return true;
  }
}
