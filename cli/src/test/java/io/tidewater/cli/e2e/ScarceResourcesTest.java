package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.delete;
import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidewater.cli.e2e.Orders.Job;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs in a process that is short of disk, memory or file descriptors. */
@Tag("slow")
class ScarceResourcesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void oneCheckpointWritesMorePartitionsThanItMayOpenFiles(Job job) throws Exception {
    int days = 500;
    try (var orders = new Orders(BROKER, directory, job)) {
      orders.pipeline.with("checkpoint-interval", "1000d");
      orders.send(
          IntStream.range(0, 10 * days)
              .mapToObj(i -> put("key " + i, 1).onDay(i % days))
              .toArray(Change[]::new));

      List<String> fewFiles = List.of("sh", "-c", "ulimit -n 300 && exec \"$@\"", "sh");
      Outcome outcome = catchUp(orders.pipeline, fewFiles, List.of("-Xmx256m")).exits(0);

      assertThat(outcome.err()).doesNotContain("Restarting");
      assertThat(orders.pipeline.table().snapshots()).hasSize(1);
      assertThat(TableFiles.data(orders.pipeline.table())).as("one file a day").hasSize(days);
      orders.assertComplete();
    }
  }

  @Test
  void aFullIndexDiskFailsClearlyAndARestartWithRoomRecovers() throws Exception {
    try (var orders = new Orders(BROKER, directory, Job.UPSERT)) {
      Path work = Files.createDirectories(orders.pipeline.cli().home().resolve("work"));
      // Room for what Flink unpacks as it starts, but not for the keys.
      List<String> smallDisk =
          List.of(
              "unshare",
              "--user",
              "--map-root-user",
              "--mount",
              "sh",
              "-c",
              "mount -t tmpfs -o size=40m tmpfs \"$0\" && exec \"$@\"",
              work.toString());
      assumeTrue(works(smallDisk), "This machine does not allow a private tmpfs (unshare).");
      orders.send(put("a", 1), put("b", 1));
      orders.pipeline.catchUp();
      orders.send(put("a", 2), delete("b", 2));
      orders.send(
          IntStream.range(0, 4_000)
              .mapToObj(i -> put(i + "k".repeat(10_000), 1))
              .toArray(Change[]::new));

      Outcome outcome = catchUp(orders.pipeline, smallDisk, List.of()).exits(1);

      assertThat(outcome.err())
          .contains("The job failed: The key index cannot be written in " + work, "Make room");
      orders.pipeline.catchUp();
      orders.assertComplete();
    }
  }

  private static Outcome catchUp(
      TestPipeline pipeline, List<String> wrapper, List<String> javaOptions) throws Exception {
    Object[] arguments = pipeline.arguments("run", "--until-caught-up");
    try (CliProcess run = pipeline.cli().spawnWith(wrapper, javaOptions, arguments)) {
      return run.outcome();
    }
  }

  private static boolean works(List<String> wrapper) throws InterruptedException {
    List<String> command = Stream.concat(wrapper.stream(), Stream.of("true")).toList();
    try (var probe = new CliProcess(new ProcessBuilder(command))) {
      return probe.outcome().exitCode() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
