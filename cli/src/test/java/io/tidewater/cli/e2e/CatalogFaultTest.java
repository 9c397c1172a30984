package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.delete;
import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.e2e.FaultyCatalog.Fault;
import io.tidewater.cli.e2e.FaultyCatalog.Switches;
import io.tidewater.cli.e2e.Orders.Job;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each batch is committed once, whatever happens around the call to the catalog. */
@Tag("slow")
class CatalogFaultTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aCommitThatLandsButTimesOutIsNotRepeatedAndKeepsItsFiles() throws IOException {
    try (var orders = new Orders(BROKER, directory, Job.UPSERT)) {
      Switches faults = FaultyCatalog.install(orders.pipeline);
      try (BackgroundCommand run = orders.pipeline.start()) {
        orders.commit(run, put("a", 1), put("b", 1));
        faults.turnOn(Fault.TIME_OUT_AFTER_COMMIT);
        orders.commit(run, put("a", 2), delete("b", 2));
        orders.commit(run, put("c", 1));
        run.stop().exits(0);
      }

      assertThat(faults.isOn(Fault.TIME_OUT_AFTER_COMMIT)).isFalse();
      orders.assertComplete();
      Table table = orders.pipeline.table();
      long added = 0;
      for (Snapshot snapshot : table.snapshots()) {
        added +=
            Long.parseLong(
                snapshot.summary().getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0"));
        // Reading opens every file that the snapshot names.
        assertThat(
                TableFiles.rows(table, snapshot.snapshotId()).stream()
                    .map(row -> row.getField("id")))
            .doesNotHaveDuplicates();
      }
      assertThat(added).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @EnumSource
  void batchesCommitInOrderWhenTheCatalogReturns(Job job) throws IOException {
    try (var orders = new Orders(BROKER, directory, job)) {
      Switches faults = FaultyCatalog.install(orders.pipeline);
      try (BackgroundCommand run = orders.pipeline.start()) {
        orders.commit(run, put("first", 1));
        faults.turnOn(Fault.DOWN);
        // The pauses between tries double, so this spans many checkpoint intervals.
        for (int i = 0; i < 5; i++) {
          long refusals = faults.refusals();
          orders.send(put("during " + i, 1));
          run.awaitThat("another try", () -> faults.refusals() > refusals);
        }
        faults.turnOff(Fault.DOWN);
        orders.commit(run, put("last", 1));
        assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
      }

      orders.assertComplete();
      Table table = orders.pipeline.table();
      List<Integer> sizes = new ArrayList<>();
      for (Snapshot snapshot : table.snapshots()) {
        var rows = TableFiles.rows(table, snapshot.snapshotId());
        assertThat(rows.stream().map(row -> row.getField("_kafka_offset")))
            .as("a snapshot holds a prefix of the topic")
            .containsExactlyInAnyOrderElementsOf(LongStream.range(0, rows.size()).boxed().toList());
        sizes.add(rows.size());
      }
      assertThat(sizes).isSorted();
    }
  }

  @Test
  void haltsJustBeforeAndJustAfterACommitLeaveEachRowOnce() throws Exception {
    try (var orders = new Orders(BROKER, directory, Job.APPEND)) {
      Switches faults = FaultyCatalog.install(orders.pipeline);
      orders.send(put("a", 1), put("b", 1));

      faults.turnOn(Fault.HALT_BEFORE_COMMIT);
      runUntilHalted(orders.pipeline);
      assertThat(orders.rows()).isEmpty();
      assertThat(Path.of(orders.pipeline.table().location()))
          .isDirectoryRecursivelyContaining("glob:**.parquet");

      faults.turnOn(Fault.HALT_AFTER_COMMIT);
      runUntilHalted(orders.pipeline);
      assertThat(orders.rows()).isNotEmpty();

      orders.send(put("c", 1));
      orders.pipeline.catchUp();
      orders.assertComplete();
    }
  }

  private void runUntilHalted(TestPipeline pipeline) throws Exception {
    List<String> options = List.of("-Djava.io.tmpdir=" + directory);
    try (CliProcess run =
        pipeline.cli().spawnWith(List.of(), options, pipeline.arguments("run", "--no-maintain"))) {
      run.outcome().exits(FaultyCatalog.HALTED);
    }
  }
}
