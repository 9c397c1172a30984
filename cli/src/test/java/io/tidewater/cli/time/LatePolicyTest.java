package io.tidewater.cli.time;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What becomes of an event that is behind the watermark. */
@Tag("slow")
class LatePolicyTest extends TimeCase {

  @Test
  void aHeldEventKeepsItsBytesAndIsInTheTableAfterRepair() throws IOException {
    createPipeline(1);
    holdLateEvents();
    pipeline.send(0, event("first", "10:07"));
    pipeline.catchUp();
    assertThat(watermark()).isEqualTo(at("09:47"));
    byte[] key = {-1, 0, 7};
    byte[] value =
        "{ \"at\":\"2020-03-02T10:41:00+01:00\",\t\"id\": \"\\u006cate 🌊\", \"revision\": 1 }\n"
            .getBytes(UTF_8);
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), key, value)));

    pipeline.catchUp();

    assertThat(BROKER.read(repairTopic()))
        .singleElement()
        .satisfies(
            held -> {
              assertThat(held.key()).isEqualTo(key);
              assertThat(held.value()).isEqualTo(value);
            });
    assertThat(ids()).containsExactly("first");
    assertThat(numbers("repair")).isEqualTo(Map.of("backlog", 1));

    repair();

    assertThat(ids()).containsExactlyInAnyOrder("first", "late 🌊");
    assertThat(numbers("repair")).isEqualTo(Map.of("read", 1, "accepted", 1));
    assertThat(numbers("counts")).isEqualTo(Map.of("read", 2, "accepted", 1, "held", 1, "late", 1));
    assertThat(watermark()).isEqualTo(at("09:47"));
  }

  @Test
  void anEventIsLateBehindAnotherOfTheSameFileAndStatusSaysByHowMuch() throws IOException {
    createPipeline(1);
    holdLateEvents();
    String late = event("late", "09:41");

    pipeline.catchUp(
        "--parallelism",
        3,
        "--input",
        input(
            event("a", "10:00"),
            event("b", "10:05"),
            event("c", "10:07"),
            late,
            event("edge", "09:47")));

    assertThat(ids()).containsExactlyInAnyOrder("a", "b", "c", "edge");
    assertThat(pipeline.command("peek", "late").exits(0).lines())
        .map(line -> Json.parse(line).required("value").asText())
        .containsExactly(late);
    assertThat(pipeline.status().required("lateness_ms"))
        .isEqualTo(Json.parse("{\"p50\": 0, \"p99\": 1560000, \"max\": 1560000}"));
    assertThat(pipeline.status().required("held_back_by").asText()).isEqualTo(partition(0));
    assertThat(pipeline.command("status").exits(0).out())
        .contains("09:47:00Z, held back by " + partition(0), "max 26m", "backlog 1");
  }

  @Test
  void anAppliedEventIsCopiedOnlyIfATopicIsNamed() throws IOException {
    createPipeline(1);
    pipeline.send(0, event("first", "10:07"), event("applied", "09:41"));
    pipeline.catchUp();
    try (var topics = new Topics(BROKER.kafka())) {
      assertThat(topics.partitions(repairTopic())).isZero();
    }
    assertThat(once("repair").exits(0).err()).contains("nothing to repair");
    String copies = BROKER.newName();
    String copied = event("copied", "09:42");
    pipeline.with("late", "{policy: apply, topic: " + copies + "}").send(0, copied);

    pipeline.catchUp();

    assertThat(BROKER.read(copies))
        .map(copy -> new String(copy.value(), UTF_8))
        .containsExactly(copied);
    assertThat(ids()).containsExactlyInAnyOrder("first", "applied", "copied");
    assertThat(numbers("counts")).isEqualTo(Map.of("read", 3, "accepted", 3, "late", 2));
    pipeline.command("wait", "--until", at("09:47"), "--timeout", "0s").exits(0);
  }

  @Test
  void anEventFromTheFutureIsDeadAndTheNextIsOnTime() {
    createPipeline(1);
    holdLateEvents();
    String future = event("future", "10:00").replace("2020", "2099");
    pipeline.send(0, event("before", "10:00"), future, event("after", "10:01"));

    pipeline.catchUp();

    assertThat(ids()).containsExactlyInAnyOrder("before", "after");
    assertThat(numbers("counts")).isEqualTo(Map.of("read", 3, "accepted", 2, "dead", 1));
    assertThat(pipeline.deadLetters())
        .map(letter -> letter.required("value").asText())
        .containsExactly(future);
    assertThat(watermark()).isEqualTo(at("09:41"));
  }
}
