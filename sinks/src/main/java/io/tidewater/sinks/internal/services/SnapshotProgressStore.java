package io.tidewater.sinks.internal.services;

import io.tidewater.sinks.internal.commit.CommitFence;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.ProgressStore;
import org.apache.iceberg.Table;

/** Reads progress from a table's snapshots and properties. */
public final class SnapshotProgressStore implements ProgressStore {
  @Override
  public Progress read(Table table, String job) {
    return StoredProgress.read(table, SinkTables.operations(table).current()).of(job);
  }

  @Override
  public void fence(Table table) {
    CommitFence.raise(table);
  }
}
