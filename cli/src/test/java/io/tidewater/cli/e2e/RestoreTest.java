package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.e2e.Orders.Job;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The table decides what is committed, whatever Flink's state says. */
@Tag("slow")
class RestoreTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aNewJobWithTheSameIdCommitsEverything() throws IOException {
    String jobId = "c0ffee00000000000000000000000001";
    try (var orders = new Orders(BROKER, directory, Job.APPEND)) {
      orders.pipeline.with("flink", Json.text(Map.of("$internal.pipeline.job-id", jobId)));
      for (int commits : List.of(3, 2)) {
        try (BackgroundCommand run = orders.pipeline.start("--from-table")) {
          for (int i = 0; i < commits; i++) {
            orders.commit(run, put("a", orders.sentCount()));
          }
          run.stop().exits(0);
        }
        assertThat(savepoint(orders.pipeline).toString())
            .as("Flink names a savepoint after its job")
            .contains("savepoint-" + jobId.substring(0, 6));
        orders.assertComplete();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSavepointOlderThanTheTableLosesAndDoublesNothing(Job job) throws IOException {
    try (var orders = new Orders(BROKER, directory, job)) {
      TestPipeline pipeline = orders.pipeline;
      orders.send(put("a", 1), put("b", 1));
      pipeline.catchUp();
      Path old = Files.move(savepoint(pipeline), directory.resolve("old savepoint"));
      orders.send(put("a", 3).onDay(1), put("c", 1));
      pipeline.catchUp();
      orders.send(put("a", 2), put("b", 2), put("d", 1));

      pipeline.catchUp("--from-savepoint", old, "--parallelism", 2);

      orders.assertComplete();
    }
  }

  private static Path savepoint(TestPipeline pipeline) throws IOException {
    try (Stream<Path> files = Files.walk(pipeline.cli().home().resolve("checkpoints"), 3)) {
      List<Path> found =
          files.filter(file -> file.toFile().getName().startsWith("savepoint-")).toList();
      assertThat(found).hasSize(1);
      return found.get(0);
    }
  }
}
