package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.delete;
import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Upkeep acts between two tries at one batch. */
class RetriedCommitTest {
  private static final UpkeepPolicy POLICY = new UpkeepPolicy(Effort.THOROUGH, Duration.ofDays(1));

  @TempDir Path scratch;

  @Test
  void aCompactionOfItsTombstonesStays() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1), row(2, 1), row(3, 1));
      job.commit(delete(1, 2));
      Batch batch = job.cut(delete(2, 2));
      commitAndRollBack(rig, job, batch);
      new Upkeep(rig.catalog(), Rig.NAME.toString(), scratch).run(POLICY, Set.of(Chore.TOMBSTONES));
      job.committer.commit(batch, Origin.RETRIED);
    }
    Table tombstones = rig.catalog().loadTable(Tombstones.tableFor(Rig.NAME));
    assertThat(tombstones.currentSnapshot().summary())
        .containsEntry("total-data-files", "1")
        .containsEntry("total-records", "2");
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1), row(2, 1));
    }
    assertThat(Orders.in(rig.table())).containsExactly("3@1");
  }

  @Test
  void filesThatExpiredAreNotCommittedAgain() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1));
      Batch batch = job.cut(row(2, 1));
      long undone = commitAndRollBack(rig, job, batch);
      rig.table().expireSnapshots().expireSnapshotId(undone).commit();

      assertThatThrownBy(() -> job.committer.commit(batch, Origin.RETRIED))
          .isInstanceOf(TableConflictException.class)
          .hasMessageContaining("no longer exists");
    }
    assertThat(Orders.in(rig.table())).containsExactly("1@1");
  }

  /** Leaves the batch's tombstones in their table, and returns the snapshot that was undone. */
  private static long commitAndRollBack(Rig rig, Rig.Job job, Batch batch) {
    job.commit(batch);
    Snapshot snapshot = rig.table().currentSnapshot();
    rig.table().manageSnapshots().rollbackTo(snapshot.parentId()).commit();
    return snapshot.snapshotId();
  }
}
