package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.delete;
import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.write.TableWriter.Share;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which data files are read, counted without a stopwatch. */
class ReadCostTest {
  @TempDir Path scratch;

  @Test
  void aJobThatWritesAloneReadsNoDataFile() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1), row(2, 1), row(3, 1));
      job.commit(row(1, 3), delete(2, 2));
      job.commit(row(1, 2), row(2, 1), row(3, 0));
    }
    assertThat(rig.filesRead).isEmpty();
    assertThat(Orders.in(rig.table())).containsExactly("1@3", "3@1");
  }

  @Test
  void aForeignCommitCostsItsOwnFilesOnly() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job live = rig.start("live")) {
      live.commit(row(1, 1), row(2, 1));
      live.commit(row(3, 1));
      try (Rig.Job repair = rig.start("repair")) {
        repair.commit(row(1, 5));
      }
      rig.filesRead.clear();
      live.commit(row(1, 4), row(4, 1));
    }
    assertThat(rig.filesRead).singleElement().asString().contains("tw1-repair-");
    assertThat(Orders.in(rig.table())).containsExactly("1@5", "2@1", "3@1", "4@1");
  }

  @Test
  void aWriterReadsOnlyItsOwnBuckets() {
    Rig rig =
        new Rig(
            Orders.SCHEMA,
            PartitionSpec.builderFor(Orders.SCHEMA).bucket("key", 4).build(),
            scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(LongStream.range(0, 100).mapToObj(key -> row(key, 1)).toArray(RowData[]::new));
    }
    for (int writer = 0; writer < 4; writer++) {
      rig.start("live", new Share(writer, 4)).close();
      assertThat(rig.filesRead).hasSize(writer + 1).doesNotHaveDuplicates();
    }
  }

  @Test
  void partitionsOfTheKeyAreReadOnDemandAndDroppedWhenCold() {
    Rig rig =
        new Rig(
            Orders.SCHEMA,
            PartitionSpec.builderFor(Orders.SCHEMA).truncate("key", 10).build(),
            scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 5), row(11, 5), row(21, 5));
    }
    try (Rig.Job job = rig.start("live")) {
      assertThat(rig.filesRead).isEmpty();
      job.commit(row(1, 4));
      assertThat(rig.filesRead).hasSize(1);
      job.commit(row(11, 4));
      job.commit(row(11, 3));
      assertThat(rig.filesRead).hasSize(2);
      job.commit(row(1, 3));
      assertThat(rig.filesRead).hasSize(3).last().isEqualTo(rig.filesRead.get(0));
    }
    assertThat(Orders.in(rig.table())).containsExactly("11@5", "1@5", "21@5");
  }

  @Test
  void aFileWithNoRowLeftIsDropped() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1), row(2, 1));
      job.commit(row(1, 2));
      job.commit(row(1, 3), row(2, 3));
    }
    assertThat(rig.table().currentSnapshot().summary())
        .containsEntry("total-data-files", "1")
        .containsEntry("total-delete-files", "0");
  }
}
