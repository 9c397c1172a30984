package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Records that do not become rows. */
@Tag("slow")
class DeadLettersTest extends SourceCase {
  private static final int LARGEST_BATCH = 200_000;

  /** What a batch of one record without a key needs beside the value, at this size. */
  private static final int FRAMING = 72;

  @Test
  void badRecordsKeepTheirBytesAndMoveOnlyOffsetsAndCounts() {
    createPipeline(1);
    String mistyped =
        "{ \"id\": \"🌊\", \"revision\": \"soon\", \"at\": \"2020-03-02T12:00:00Z\" }";
    String delete = "{\"id\": \"gone\", \"revision\": 2, \"op\": \"delete\", \"at\": \"%s\"}";
    pipeline.send(0, order("a", 1), order("gone", 1), delete.formatted(minute(1)));
    pipeline.catchUp();
    pipeline.send(
        List.of(
            record("k", mistyped),
            record("a", null),
            record(null, order("a", 2, Instant.parse("2099-01-01T00:00:00Z"))),
            new ProducerRecord<>(pipeline.name(), new byte[] {-1}, new byte[] {'{', -2})));

    pipeline.catchUp();

    assertThat(orders()).containsExactly("a:1");
    assertThat(offsets()).containsExactly(7L);
    assertThat(pipeline.status().required("watermark").asText()).isEqualTo("2020-03-02T09:00:40Z");
    assertThat(pipeline.status().required("counts"))
        .isEqualTo(
            Json.parse(
                """
            {"read": 7, "accepted": 3, "held": 0, "dead": 4, "ignored": 0, "late": 0}"""));
    List<JsonNode> letters = pipeline.deadLetters();
    assertThat(letters)
        .extracting(DeadLettersTest::place)
        .containsExactly(
            IntStream.range(3, 7)
                .mapToObj(offset -> firstPartition() + "@" + offset)
                .toArray(String[]::new));
    assertThat(letters.get(0).required("key").asText()).isEqualTo("k");
    assertThat(letters.get(0).required("value").asText()).isEqualTo(mistyped);
    assertThat(reason(letters.get(0))).contains("revision", "soon");
    assertThat(letters.get(1).required("value").isNull()).isTrue();
    assertThat(reason(letters.get(1))).contains("value is null", "_kafka_offset");
    assertThat(reason(letters.get(2))).containsPattern("\\bat\\b").contains("2099", "max-future");
    assertThat(letters.get(3).required("key_base64").asText()).isEqualTo("/w==");
    assertThat(letters.get(3).required("value_base64").asText()).isEqualTo("e/4=");
  }

  @Test
  void underOffsetOrderANullValueDeletesItsKey() {
    createPipeline(1);
    orderByOffset();
    pipeline.send(
        List.of(
            record("gone", order("gone", 9)),
            record("gone", null),
            record("back", null),
            record("back", order("back", 1)),
            record(null, null)));

    pipeline.catchUp();

    assertThat(orders()).containsExactly("back:1");
    assertThat(pipeline.count("accepted")).isEqualTo(4);
    assertThat(pipeline.deadLetters())
        .extracting(DeadLettersTest::reason)
        .singleElement()
        .asString()
        .contains("key is null");
  }

  @Test
  void theLargestBadRecordIsKeptWholeOrElseAccountedFor() throws IOException {
    Map<String, String> limit = Map.of("max.message.bytes", Integer.toString(LARGEST_BATCH));
    pipeline = new TestPipeline(BROKER, directory, BROKER.newTopic(1, limit));
    byte[] noise = new byte[LARGEST_BATCH - FRAMING];
    new Random(1).nextBytes(noise);
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), noise)));
    pipeline.catchUp();
    assertThat(BROKER.read(pipeline.name() + ".dead").get(0).value()).isEqualTo(noise);
    pipeline.with("dead-letters", "{topic: " + BROKER.newTopic(1, limit) + "}");
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), noise)));

    assertThat(pipeline.catchUp().err()).doesNotContain("Restarting");

    assertThat(pipeline.count("dead")).isEqualTo(2);
    assertThat(pipeline.deadLetters())
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(place(letter)).isEqualTo(firstPartition() + "@1");
              assertThat(letter.required("omitted").asText()).isEqualTo("value");
            });
  }

  private static String reason(JsonNode letter) {
    return letter.required("reason").asText();
  }

  private static String place(JsonNode letter) {
    return "%s-%s@%s"
        .formatted(
            letter.required("topic").asText(),
            letter.required("partition"),
            letter.required("offset"));
  }
}
