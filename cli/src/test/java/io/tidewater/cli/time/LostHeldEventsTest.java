package io.tidewater.cli.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LostHeldEventsTest extends TimeCase {
  @Test
  void thoseLeftInAFormerTopicAreALoss() {
    createPipeline(1);
    holdLateEvents();
    pipeline.send(0, event("first", "10:07"), event("held", "09:41"));
    pipeline.catchUp();

    pipeline.with("late", "{policy: hold, topic: %s}".formatted(BROKER.newName()));
    pipeline.catchUp("--skip-missing", "--from-table");

    assertThat(refusal()).contains("left in a former topic " + repairTopic() + " (1)");
  }

  @Test
  void oneThatExpiresWhileItWaitsForItsWindowIsALoss() throws Exception {
    createPipeline(1);
    pipeline
        .appending()
        .with("job", "rollup")
        .with("event-time", "{column: at, out-of-orderness: 0s}")
        .with("rollup", "{window: {session: 10m}, aggregates: {n: count()}}");
    pipeline.send(0, event("a", "10:50"), event("b", "10:55"), event("held", "10:45"));
    pipeline.catchUp();
    repair();
    try (Admin admin = BROKER.kafka().admin()) {
      var held = new TopicPartition(repairTopic(), 0);
      admin.deleteRecords(Map.of(held, RecordsToDelete.beforeOffset(1))).all().get();
    }

    once("repair", "--skip-missing").exits(0);

    assertThat(refusal()).contains("offsets 0 to 0 of " + repairTopic() + "-0");
  }

  @Test
  void repairDoesNotTakeADeletedTopicForAnEmptyOne() throws Exception {
    createPipeline(1);
    holdLateEvents();
    pipeline.send(0, event("first", "10:07"), event("repaired", "09:40"));
    pipeline.catchUp();
    repair();
    pipeline.send(0, event("held", "09:41"));
    pipeline.catchUp();
    try (Admin admin = BROKER.kafka().admin()) {
      admin.deleteTopics(List.of(repairTopic())).all().get();
      await().until(() -> !admin.listTopics().names().get().contains(repairTopic()));
    }

    assertThat(once("repair").exits(1).err()).contains(repairTopic(), "--skip-missing");
  }

  private String refusal() {
    return pipeline.command("wait", "--until", at("09:45"), "--timeout", "0s").exits(1).err();
  }
}
