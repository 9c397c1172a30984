package io.tidewater.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.kafka.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline on the shared broker, and the things that can happen to its topic. */
abstract class SourceCase {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final Instant NINE = Instant.parse("2020-03-02T09:00:00Z");

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;
  @AutoClose final Admin admin = BROKER.kafka().admin();
  @AutoClose final Topics topics = new Topics(BROKER.kafka());

  void createPipeline(int partitions) {
    pipeline = new TestPipeline(BROKER, directory, partitions);
  }

  void orderByOffset() {
    pipeline.with("upsert", "{key: id, order-by: [_kafka_offset]}");
  }

  static Instant minute(int minute) {
    return NINE.plusSeconds(60L * minute);
  }

  static String order(String id, int revision) {
    return order(id, revision, NINE);
  }

  static String order(String id, int revision, Instant at) {
    return Json.text(Map.of("id", id, "revision", revision, "at", at.toString()));
  }

  /** For partition 0. */
  ProducerRecord<byte[], byte[]> record(@Nullable String key, @Nullable String value) {
    return new ProducerRecord<>(pipeline.name(), 0, bytes(key), bytes(value));
  }

  /** The table's rows, each as {@code id:revision}. */
  List<String> orders() {
    return pipeline.rows().stream()
        .map(row -> row.required("id").asText() + ":" + row.required("revision"))
        .toList();
  }

  /** The table's offsets, in the order of the partitions. */
  List<Long> offsets() {
    return pipeline
        .status()
        .at("/offsets/" + pipeline.name())
        .valueStream()
        .map(JsonNode::asLong)
        .toList();
  }

  int epoch() {
    return pipeline.status().requiredAt("/epochs/" + pipeline.name()).asInt();
  }

  TopicPartition firstPartition() {
    return new TopicPartition(pipeline.name(), 0);
  }

  KafkaProducer<byte[], byte[]> transactionalProducer() {
    var properties = BROKER.kafka().producerProperties();
    properties.put("transactional.id", pipeline.name());
    var producer = new KafkaProducer<byte[], byte[]>(properties);
    producer.initTransactions();
    return producer;
  }

  /** The broker writes the marker of a transaction after it has confirmed its end. */
  void awaitCommittedEnd(long offset) {
    var latest = Map.of(firstPartition(), OffsetSpec.latest());
    var options = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                admin.listOffsets(latest, options).partitionResult(firstPartition()).get().offset()
                    == offset);
  }

  private static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
