package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka no longer has what the job was going to read. */
@Tag("slow")
class MissingRecordsTest extends SourceCase {

  @Test
  void offsetsExpireWhileTheJobRunsAndWhileItIsDown() throws Exception {
    createPipeline(1);
    pipeline.send(0, order("a", 1));
    try (BackgroundCommand run = pipeline.start();
        var producer = transactionalProducer()) {
      pipeline.awaitRead(run, 1);
      // An open transaction keeps the job from reading what follows.
      producer.beginTransaction();
      producer.send(record(null, order("lost", 1))).get();
      producer.send(record(null, order("lost", 2))).get();
      expireBefore(3);
      assertStops(run.outcome(), "offsets 1 to 2 of " + firstPartition());
      producer.abortTransaction();
    }
    awaitCommittedEnd(4);
    pipeline.send(0, order("lost", 3));
    expireBefore(5);
    pipeline.send(0, order("b", 1));
    assertStops(pipeline.tryToCatchUp(), "offsets 1 to 4 of " + firstPartition());
    assertThat(offsets()).containsExactly(1L);

    pipeline.catchUp("--skip-missing");

    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1");
    assertThat(pipeline.status().required("gaps"))
        .containsExactly(
            Json.parse(
                Json.text(Map.of("topic", pipeline.name(), "partition", 0, "from", 1, "to", 5))));
    assertThat(pipeline.command("status").out()).contains(firstPartition() + ", offsets 1 to 4");
    assertThat(epoch()).isZero();
  }

  @Test
  void aTopicMadeAgainWhileTheJobIsDownWinsOnceItIsAccepted() throws Exception {
    createPipeline(1);
    orderByOffset();
    pipeline.send(0, order("kept", 1), order("a", 1));
    pipeline.catchUp();
    recreateTopic();
    // Longer than the old topic, so that only its id gives it away.
    produce(order("a", 2), order("b", 2), order("c", 2));
    assertStops(pipeline.tryToCatchUp(), "Topic " + pipeline.name() + " was deleted and recreated");

    pipeline.catchUp("--skip-missing");
    produce(order("b", 3));
    pipeline.catchUp();

    assertThat(orders()).containsExactlyInAnyOrder("kept:1", "a:2", "b:3", "c:2");
    assertThat(epoch()).isEqualTo(1);
    assertThat(offsets()).containsExactly(4L);
  }

  @Test
  void aTopicMadeAgainUnderARunningJobStopsItBeforeAnyOfItIsCommitted() throws Exception {
    createPipeline(1);
    orderByOffset();
    pipeline.send(0, order("kept", 1), order("a", 1));
    try (BackgroundCommand run = pipeline.start()) {
      pipeline.awaitRead(run, 2);
      recreateTopic();
      produce(order("a", 2), order("b", 2), order("c", 2));

      // The job may look before the topic is back, or after.
      assertThat(run.outcome().exits(1).err()).containsPattern(pipeline.name() + ".* was deleted");
    }
    assertThat(orders()).containsExactlyInAnyOrder("kept:1", "a:1");

    pipeline.catchUp("--skip-missing", "--from-table");

    assertThat(orders()).containsExactlyInAnyOrder("kept:1", "a:2", "b:2", "c:2");
    assertThat(epoch()).isEqualTo(1);
  }

  private static void assertStops(Outcome outcome, String why) {
    assertThat(outcome.exits(1).err()).contains(why, "--skip-missing").doesNotContain("Restarting");
  }

  private void expireBefore(long offset) throws Exception {
    admin.deleteRecords(Map.of(firstPartition(), RecordsToDelete.beforeOffset(offset))).all().get();
  }

  private void recreateTopic() throws Exception {
    admin.deleteTopics(List.of(pipeline.name())).all().get();
    await().atMost(Duration.ofMinutes(1)).until(() -> topics.partitions(pipeline.name()) == 0);
    topics.create(pipeline.name(), Optional.of(1), Map.of());
  }

  /** With a new producer, which knows nothing of the old topic. */
  private void produce(String... lines) throws IOException {
    pipeline
        .command("produce", Files.write(directory.resolve("input.jsonl"), List.of(lines)))
        .exits(0);
  }
}
