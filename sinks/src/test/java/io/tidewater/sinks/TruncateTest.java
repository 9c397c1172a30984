package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.state.Batch;
import java.nio.file.Path;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TruncateTest {
  @TempDir Path scratch;

  @Test
  void rowsUpToTheVersionGoAndStayOut() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1), row(2, 6));
      job.send(truncate(5)).commit(row(3, 4), row(4, 7));
      assertThat(Orders.in(rig.table())).containsExactly("2@6", "4@7");

      job.send(truncate(2)).commit(row(1, 3));
    }
    try (Rig.Job restarted = rig.start("live")) {
      rig.filesRead.clear();
      restarted.commit(row(5, 5), row(1, 8));
      assertThat(rig.filesRead).as("a truncation is paid for once").isEmpty();
    }
    assertThat(Orders.in(rig.table())).containsExactly("1@8", "2@6", "4@7");
  }

  @Test
  void aBatchWrittenBeforeItsWriterKnewIsCaughtByTheCommitter() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job live = rig.start("live");
        Rig.Job repair = rig.start("repair")) {
      Batch pending = repair.cut(row(1, 1), row(2, 9));
      live.send(truncate(5)).commit();
      repair.commit(pending);
    }
    assertThat(Orders.in(rig.table())).containsExactly("2@9");
  }

  @Test
  void aRollbackUndoesIt() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1));
      long before = rig.table().currentSnapshot().snapshotId();
      job.send(truncate(5)).commit();
      assertThat(Orders.in(rig.table())).isEmpty();
      rig.table().manageSnapshots().rollbackTo(before).commit();
    }
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(2, 2));
    }
    assertThat(Orders.in(rig.table())).containsExactly("1@1", "2@2");
  }

  private static Change truncate(long version) {
    return new Change.Truncate(GenericRowData.of(null, version));
  }
}
