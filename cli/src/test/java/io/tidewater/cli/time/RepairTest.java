package io.tidewater.cli.time;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicWriter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code repair} for upserts and ingests. */
@Tag("slow")
class RepairTest extends TimeCase {

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUpsertMergesHeldChangesByVersionAndRefusesOnlyThoseOlderThanItsTombstones(
      boolean tombstonesExpire) {
    createPipeline(1);
    holdLateEvents();
    if (tombstonesExpire) {
      pipeline.with(
          "upsert",
          "{key: id, order-by: revision, delete-when: {field: op, equals: delete}, tombstone-retention: 30d}");
    }
    pipeline.send(
        0,
        event("deleted", 1, at("10:00")),
        event("newer", 5, at("10:07")),
        "{\"id\": \"deleted\", \"revision\": 2, \"op\": \"delete\", \"at\": \"%s\"}"
            .formatted(at("09:41")),
        event("newer", 4, at("09:41")));
    long longAgo = Instant.now().minus(Duration.ofDays(31)).toEpochMilli();
    byte[] tooOld = event("old", 1, at("09:41")).getBytes(UTF_8);
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), 0, longAgo, null, tooOld)));
    pipeline.catchUp();
    assertThat(versions()).containsExactlyInAnyOrder("deleted:1", "newer:5");

    String said = once("repair").exits(0).err();

    if (tombstonesExpire) {
      assertThat(said).contains("1 ignored.too-old");
      assertThat(versions()).containsExactly("newer:5");
      assertThat(numbers("repair"))
          .isEqualTo(Map.of("read", 3, "accepted", 2, "ignored", 1, "ignored.too-old", 1));
    } else {
      assertThat(versions()).containsExactlyInAnyOrder("newer:5", "old:1");
      assertThat(numbers("repair")).isEqualTo(Map.of("read", 3, "accepted", 3));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIngestGetsOneRowOfEachRecordAndNoneBeforeTheLiveJobHasPassedIt(boolean dedupes)
      throws IOException {
    createPipeline(1);
    holdLateEvents();
    pipeline.appending().withTable("partition-by: [\"hour(at)\"]");
    if (dedupes) {
      pipeline.with("ingest", "{dedupe-by: id}");
    }
    List<String> events =
        List.of(
            event("live", 1, at("10:07")),
            event("held", 1, at("09:41")),
            event("held", 2, at("09:42")),
            event("ahead", 1, at("10:08")));
    pipeline.send(0, events.get(0), events.get(1), events.get(2));
    pipeline.catchUp();
    pipeline.send(0, events.get(3));
    // As attempts that failed would have left them.
    for (int offset : List.of(0, 1, 3)) {
      hold(offset, events.get(offset));
    }
    List<String> repaired =
        dedupes ? List.of("live:1", "held:2") : List.of("live:1", "held:1", "held:2");

    repair();

    assertThat(versions()).containsExactlyInAnyOrderElementsOf(repaired);
    assertThat(numbers("repair")).containsEntry("read", 4);

    pipeline.catchUp();
    repair();

    assertThat(versions()).containsAll(repaired).contains("ahead:1").hasSize(repaired.size() + 1);
    assertThat(numbers("repair")).isEqualTo(Map.of("read", 5, "accepted", 5));
  }

  @Test
  void stopsAtRecordsThatExpiredAndNamesThem() throws Exception {
    createPipeline(1);
    holdLateEvents();
    pipeline.send(
        0, event("live", "10:07"), event("a", "09:01"), event("b", "09:02"), event("c", "09:03"));
    pipeline.catchUp();
    var held = new TopicPartition(repairTopic(), 0);
    try (Admin admin = BROKER.kafka().admin()) {
      admin.deleteRecords(Map.of(held, RecordsToDelete.beforeOffset(2))).all().get();
    }

    assertThat(once("repair").exits(1).err())
        .contains("offsets 0 to 1 of " + held, "--skip-missing");
    assertThat(ids()).containsExactly("live");
    assertThat(pipeline.command("wait", "--until", at("09:47"), "--timeout", "0s").exits(1).err())
        .contains("offsets 0 to 1 of " + held);

    once("repair", "--skip-missing").exits(0);

    assertThat(ids()).containsExactlyInAnyOrder("live", "c");
    assertThat(numbers("repair")).isEqualTo(Map.of("read", 1, "accepted", 1));
    assertThat(pipeline.status().required("gaps"))
        .containsExactly(
            Json.parse(
                Json.text(Map.of("topic", repairTopic(), "partition", 0, "from", 0, "to", 2))));
    assertThat(pipeline.command("status", "--brief").exits(0).out())
        .contains(held + ", offsets 0 to 1", "--accept-losses");
    assertThat(pipeline.command("wait", "--until", at("09:47"), "--timeout", "20s").exits(1).err())
        .contains("offsets 0 to 1 of " + held, "--accept-losses");

    pipeline.command("status", "--brief", "--accept-losses").exits(0);

    assertThat(pipeline.command("wait", "--until", at("09:47")).exits(0).out())
        .contains("Accepted losses: offsets 0 to 1 of " + held);

    pipeline.send(0, event("lost", "10:08"));
    try (Admin admin = BROKER.kafka().admin()) {
      var source = new TopicPartition(pipeline.name(), 0);
      admin.deleteRecords(Map.of(source, RecordsToDelete.beforeOffset(5))).all().get();
    }
    pipeline.catchUp("--skip-missing");

    assertThat(pipeline.command("wait", "--until", at("09:47"), "--timeout", "0s").exits(1).err())
        .contains("offsets 4 to 4 of " + partition(0));
  }

  private void hold(long offset, String value) throws IOException {
    SideTopic topic = SideTopic.ensure(BROKER.kafka(), repairTopic(), List.of(pipeline.name()));
    long now = System.currentTimeMillis();
    try (SideTopicWriter writer = topic.newWriter()) {
      writer.write(
          new SideRecord(
              new KafkaRecord(pipeline.name(), 0, offset, 0, now, null, value.getBytes(UTF_8)),
              "late"));
      writer.flush();
    }
  }

  private List<String> versions() {
    return pipeline.rows().stream()
        .map(row -> row.required("id").asText() + ":" + row.required("revision"))
        .toList();
  }
}
