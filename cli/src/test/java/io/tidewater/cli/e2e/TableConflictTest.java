package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.delete;
import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.e2e.Orders.Job;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When someone else takes the table away from a job, it stops and says how to go on. */
@Tag("slow")
class TableConflictTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aRollbackUnderARunningJob() {
    try (var orders = new Orders(BROKER, directory, Job.UPSERT)) {
      try (BackgroundCommand run = orders.pipeline.start()) {
        rollBack(orders, commitThrice(orders, run));
        orders.send(put("b", 2), put("d", 1));

        assertThat(run.outcome().exits(1).err()).contains("rolled back", "--from-table");
      }
      assertRolledBackAndRecovers(orders);
    }
  }

  @Test
  void aRollbackUnderAStoppedJob() {
    try (var orders = new Orders(BROKER, directory, Job.UPSERT)) {
      long first;
      try (BackgroundCommand run = orders.pipeline.start()) {
        first = commitThrice(orders, run);
        run.stop().exits(0);
      }
      rollBack(orders, first);

      assertThat(orders.pipeline.tryToCatchUp().exits(1).err())
          .contains("rolled back", "--from-table");
      orders.send(put("b", 2), put("d", 1));
      assertRolledBackAndRecovers(orders);
    }
  }

  @Test
  void aTableDroppedUnderARunningJob() {
    try (var orders = new Orders(BROKER, directory, Job.UPSERT)) {
      try (BackgroundCommand run = orders.pipeline.start()) {
        commitThrice(orders, run);
        assertThat(orders.pipeline.catalog().dropTable(TestPipeline.TABLE, true)).isTrue();
        orders.send(put("b", 2), put("d", 1));

        assertThat(run.outcome().exits(1).err()).contains("dropped", "--from-table");
      }
      orders.pipeline.catchUp("--from-table");
      orders.assertComplete();
    }
  }

  @ParameterizedTest
  @EnumSource
  void ofTwoCopiesOneStops(Job job) {
    try (var orders = new Orders(BROKER, directory.resolve("one"), job);
        var copy = new TestPipeline(BROKER, directory.resolve("other"), orders.pipeline.name());
        BackgroundCommand one = orders.pipeline.start()) {
      copy.with("catalog", Json.text(orders.pipeline.catalogProperties()))
          .withTable("partition-by: day(at)");
      if (job == Job.APPEND) {
        copy.appending();
      }
      orders.commit(one, put("a", 0));
      try (BackgroundCommand other = copy.start()) {
        await()
            .atMost(Duration.ofMinutes(2))
            .until(
                () -> {
                  orders.send(put("key " + orders.sentCount() % 5, orders.sentCount()));
                  return one.hasEnded() || other.hasEnded();
                });
        BackgroundCommand loser = one.hasEnded() ? one : other;
        BackgroundCommand winner = one.hasEnded() ? other : one;

        assertThat(loser.outcome().exits(1).err()).contains("second copy");
        orders.commit(winner, put("last", 1));
        winner.stop().exits(0);
      }
      orders.assertComplete();
    }
  }

  /** Returns the snapshot before the last two changes. */
  private static long commitThrice(Orders orders, BackgroundCommand run) {
    orders.commit(run, put("a", 1), put("b", 1));
    long first = orders.pipeline.table().currentSnapshot().snapshotId();
    orders.commit(run, delete("b", 5));
    orders.commit(run, put("a", 2).onDay(1));
    return first;
  }

  private static void rollBack(Orders orders, long snapshot) {
    orders.pipeline.table().manageSnapshots().rollbackTo(snapshot).commit();
  }

  private static void assertRolledBackAndRecovers(Orders orders) {
    assertThat(orders.rows()).containsExactly(put("a", 1), put("b", 1));
    assertThat(orders.pipeline.count("read")).isEqualTo(2);
    orders.pipeline.catchUp("--from-table");
    orders.assertComplete();
  }
}
