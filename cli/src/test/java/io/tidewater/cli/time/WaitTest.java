package io.tidewater.cli.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class WaitTest extends TimeCase {

  @Test
  void needsTheWatermarkAndTheRepairOfEarlierEventsOnly() {
    createPipeline(1);
    holdLateEvents();
    assertThat(look("09:00").exits(1).err()).contains("no watermark yet");
    pipeline.send(0, event("first", "10:07"), event("held", "09:41"), "dead");
    pipeline.catchUp();

    Outcome timedOut = pipeline.command("wait", "--until", at("09:48"), "--timeout", "300ms");
    assertThat(timedOut.exits(1).err()).contains(at("09:47") + ", held back by " + partition(0));
    assertThat(timedOut.out()).isEmpty();
    assertThat(look("09:42").exits(1).err()).contains("await `tidewater repair` (1)");
    assertThat(look("09:41").exits(0).out())
        .contains("complete up to " + at("09:41"), "lacks dead letters (1)");

    try (BackgroundCommand waiting = startWaiting("09:47")) {
      waiting.awaitNote("await `tidewater repair`");
      repair();
      waiting.outcome().exits(0);
    }
    look("09:48").exits(1);
  }

  @Test
  void keepsTheEmbeddedBrokerFromNeitherRunNorRepair() throws IOException {
    createPipeline(1);
    holdLateEvents();
    pipeline.withSource("brokers", "\"\"");
    try (BackgroundCommand waiting = startWaiting("09:47")) {
      waiting.awaitNote("no watermark yet");
      pipeline.catchUp("--input", input(event("first", "10:07"), event("held", "09:41")));
      waiting.awaitNote("await `tidewater repair`");
      pipeline.catchUp("--input", input(event("next", "10:08")));
      assertThat(waiting.hasEnded()).isFalse();

      repair();

      waiting.outcome().exits(0);
    }
    assertThat(ids()).containsExactlyInAnyOrder("first", "held", "next");
  }

  @Test
  void heldEventsThatWentWithTheirTopicAreMissed() throws Exception {
    createPipeline(1);
    holdLateEvents();
    pipeline.send(0, event("first", "10:07"), event("held", "09:41"));
    pipeline.catchUp();
    try (Admin admin = BROKER.kafka().admin();
        var topics = new Topics(BROKER.kafka())) {
      admin.deleteTopics(List.of(repairTopic())).all().get();
      await().until(() -> topics.partitions(repairTopic()) == 0);
      topics.create(repairTopic(), Optional.of(1), Map.of());
    }

    assertThat(look("09:42").exits(1).err()).contains(repairTopic() + " was recreated");
    repair();
    assertThat(look("09:42").exits(1).err()).contains(repairTopic(), "--accept-losses");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --timeout 1s                                | --until
          --until noon                                | takes an instant
          --until 2020-03-02T10:00:00                 | with its zone
          --until 2020-03-02T10:00:00Z --timeout 5    | takes a duration
          --until 2020-03-02T10:00:00Z --timeout=-5s  | takes a duration
          """)
  void badOptionsAreBadUsage(String options, String message) {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName());

    assertThat(pipeline.command("wait", (Object[]) options.split(" ")).exits(2).err())
        .contains(message);
  }

  private Outcome look(String until) {
    return pipeline.command("wait", "--until", at(until), "--timeout", "0s");
  }

  private BackgroundCommand startWaiting(String until) {
    return pipeline
        .cli()
        .start(pipeline.arguments("wait", "--until", at(until), "--timeout", "100s"));
  }
}
