package io.tidewater.cli.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.broker.EmbeddedBroker;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Partitions that have nothing to read. */
@Tag("slow")
class IdlenessTest extends TimeCase {
  private static final Duration BOUND = Duration.ofMinutes(20);

  @Test
  void windowsClosePastASilentPartitionAndItsOldEventsAreRepaired() {
    createHourlyCount(4);
    withEventTime("idle-after: 2s");
    for (int partition = 0; partition < 4; partition++) {
      pipeline.send(partition, event("a", "09:10"));
    }
    try (BackgroundCommand run = pipeline.start("--parallelism", 2);
        BackgroundCommand repair = pipeline.cli().start(pipeline.arguments("repair"))) {
      run.awaitThat(
          "only the silent partition was idle",
          () -> {
            for (int partition = 0; partition < 3; partition++) {
              pipeline.send(partition, event("a", "10:30"));
            }
            return idlePartitions().equals(List.of(partition(3)))
                && watermark().equals(at("10:10"));
          });
      assertThat(windows()).containsExactly(at("09:00") + "=4");

      pipeline.send(3, event("a", "09:20"), event("a", "08:59"));

      repair.awaitThat(
          "both were repaired",
          () -> windows().equals(List.of(at("08:00") + "=1", at("09:00") + "=5")));
      repair.stop().exits(0);
      run.stop().exits(0);
    }
    assertThat(watermark()).isEqualTo(at("10:10"));
    assertThat(numbers("counts")).containsEntry("late", 2).containsEntry("held", 2);
    assertThat(numbers("repair")).containsEntry("read", 2).doesNotContainKey("backlog");
  }

  @Test
  void windowsStayOpenWhileAllAreQuietUnlessTimeFollowsTheClock() {
    // There are more readers than partitions, and one partition never has a record.
    createHourlyCount(2);
    withEventTime("idle-after: 300ms");
    pipeline.send(0, event("a", "09:30"));
    try (BackgroundCommand run = pipeline.start("--parallelism", 3)) {
      run.awaitThat("all were idle", () -> idlePartitions().size() == 2);
      run.stop().exits(0);
    }
    assertThat(watermark()).isEqualTo(at("09:10"));
    assertThat(pipeline.command("status").exits(0).out())
        .containsPattern("Idle +" + partition(0) + " " + partition(1));
    assertThat(windows()).isEmpty();

    withEventTime("idle-after: 2s, follow-clock: true");
    Instant started = Instant.now();
    try (BackgroundCommand run = pipeline.start("--parallelism", 3)) {
      run.awaitThat(
          "one busy partition had set the time",
          () -> {
            pipeline.send(0, event("a", "09:31"));
            return watermark().isAfter(at("09:10"));
          });
      assertThat(watermark()).isEqualTo(at("09:11"));
      run.awaitThat("the window closed", () -> !windows().isEmpty());
      run.stop().exits(0);
    }
    assertThat(watermark().plus(BOUND)).isBetween(started, Instant.now());
    assertThat(windows()).containsExactly(at("09:00") + "=" + pipeline.count("read"));
  }

  @Test
  void timeDoesNotFollowTheClockWhileTheBrokerIsGone() throws Exception {
    createPipeline(1);
    withEventTime("idle-after: 300ms, follow-clock: true");
    EmbeddedBroker broker = EmbeddedBroker.start(directory.resolve("broker"), Map.of());
    try (broker) {
      pipeline.withSource("brokers", Json.text(broker.address()));
      pipeline.command("produce", input(event("a", "09:30"))).exits(0);
      try (CliProcess run = pipeline.cli().spawn(pipeline.arguments("run"))) {
        await().atMost(Duration.ofMinutes(2)).until(() -> watermark().isAfter(at("09:10")));

        broker.close();

        Instant goneSince = Instant.now();
        run.awaitNote("Cannot reach the Kafka broker");
        assertThat(watermark().plus(BOUND)).isBeforeOrEqualTo(goneSince);
      }
    }
  }

  private void createHourlyCount(int partitions) {
    createPipeline(partitions);
    pipeline
        .appending()
        .with("job", "rollup")
        .with("rollup", "{window: {tumbling: 1h}, group-by: [id], aggregates: {events: count()}}");
  }

  private List<String> windows() {
    return pipeline.rows().stream()
        .map(row -> row.required("window_start").asText() + "=" + row.required("events"))
        .sorted()
        .toList();
  }
}
