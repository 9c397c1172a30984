package io.tidewater.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The signs of {@code status}, from a real table and broker. */
@Tag("slow")
class SignsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @Test
  void areQuietWhenCaughtUpAndWarnAsRetentionComesNearAndPasses() throws Exception {
    long day = Duration.ofDays(1).toMillis();
    pipeline =
        new TestPipeline(BROKER, directory, BROKER.newTopic(1, Map.of("retention.ms", "" + day)));
    pipeline.send(0, order("a", 1, "put"), order("b", 1, "put"), order("c", 1, "delete"));
    pipeline.catchUp();
    pipeline.send(0, order("a", 2, "put"));
    pipeline.catchUp();

    Map<String, JsonNode> signs = signs();
    assertThat(signs.values()).allMatch(sign -> sign.required("warning").isNull());
    assertThat(signs).containsKey("small_files shop.orders_tombstones");
    assertThat(value(signs, "small_files shop.orders")).isEqualTo(2);
    assertThat(value(signs, "deleted_share shop.orders")).isEqualTo(1.0 / 3);
    assertThat(value(signs, "consumer_lag")).isZero();
    assertThat(value(signs, "retention_offsets_left")).isEqualTo(4);

    byte[] unread = order("d", 1, "put").getBytes(UTF_8);
    long then = System.currentTimeMillis() - day * 3 / 4;
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), 0, then, null, unread)));
    addEqualityDeletes();
    signs = signs();
    assertThat(value(signs, "consumer_lag")).isEqualTo(1);
    assertThat(value(signs, "retention_ms_left")).isBetween(day * 0.24, day * 0.25);
    assertThat(value(signs, "equality_deletes shop.orders")).isEqualTo(1);
    assertThat(pipeline.command("status").exits(0).out())
        .contains("Raise the topic's retention.ms");

    try (Admin admin = BROKER.kafka().admin()) {
      var all = Map.of(new TopicPartition(pipeline.name(), 0), RecordsToDelete.beforeOffset(5));
      admin.deleteRecords(all).all().get();
    }
    assertThat(value(signs(), "retention_offsets_left")).isEqualTo(-1);
    assertThat(pipeline.command("rollback", "--to", Instant.now()).exits(0).err())
        .contains("Kafka no longer has offsets 4 to 4");
  }

  @Test
  void areUnknownWithoutABroker() throws IOException {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName()).withSource("brokers", "\"\"");
    assertThat(Objects.requireNonNull(signs().get("consumer_lag")).required("value").isNull())
        .isTrue();
    assertThat(pipeline.cli().home().resolve("broker/data")).doesNotExist();

    try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      pipeline.withSource("brokers", "\"127.0.0.1:" + silent.getLocalPort() + "\"");
      Outcome outcome = pipeline.command("status").exits(0);
      assertThat(outcome.err()).contains("did not answer in 5 seconds");
      assertThat(outcome.out()).contains("unread records unknown");
    }
  }

  /** The file does not exist, so only its manifest entry can be read. */
  private void addEqualityDeletes() {
    Table table = pipeline.table();
    DeleteFile deletes =
        FileMetadata.deleteFileBuilder(table.spec())
            .ofEqualityDeletes(1)
            .withPath(table.location() + "/data/absent.parquet")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();
    table.newRowDelta().addDeletes(deletes).commit();
  }

  private Map<String, JsonNode> signs() {
    Map<String, JsonNode> signs = new HashMap<>();
    for (JsonNode sign :
        Json.parse(pipeline.command("status", "--json").exits(0).out()).required("signs")) {
      String table = sign.required("table").isNull() ? "" : " " + sign.required("table").asText();
      signs.put(sign.required("name").asText() + table, sign);
    }
    return signs;
  }

  private static double value(Map<String, JsonNode> signs, String name) {
    JsonNode value = Objects.requireNonNull(signs.get(name), name).required("value");
    assertThat(value.isNumber()).as(name).isTrue();
    return value.asDouble();
  }

  private static String order(String id, int revision, String op) {
    return Json.text(
        Map.of("id", id, "revision", revision, "op", op, "at", "2020-03-02T09:00:00Z"));
  }
}
