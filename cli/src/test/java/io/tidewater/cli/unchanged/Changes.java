package io.tidewater.cli.unchanged;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends what Debezium would of a PostgreSQL table. Even ids go to partition 0, odd ones to 1. */
final class Changes implements AutoCloseable {
  static final String MARKER = "'__debezium_unavailable_value'";

  final TestPipeline pipeline;
  private final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
  private long lsn;

  Changes(TestBroker broker, Path directory, String columns) {
    pipeline =
        new TestPipeline(broker, directory, 2)
            .withSource("format", "debezium-json")
            .with("columns", "{id: int, %s}".formatted(columns))
            .without("event-time")
            .with("upsert", "{key: id}");
  }

  void create(int id, String fields) {
    add(id, change("c", ++lsn, "null", row(id, fields)));
  }

  void update(int id, String fields) {
    add(id, change("u", ++lsn, "null", row(id, fields)));
  }

  /** As under {@code REPLICA IDENTITY FULL}. */
  void update(int id, String before, String after) {
    add(id, change("u", ++lsn, row(id, before), row(id, after)));
  }

  void delete(int id, String fields) {
    add(id, change("d", ++lsn, row(id, fields), "null"));
    add(id, null);
  }

  void changeKey(int from, int to, String fields, boolean hasHeader) {
    add(from, change("d", ++lsn, "{'id':%d}".formatted(from), "null"));
    add(from, null);
    add(to, change("c", lsn, "null", row(to, fields)));
    if (hasHeader) {
      records.get(records.size() - 1).headers().add("__debezium.oldkey", key(from));
    }
  }

  /** Sends the changes so far, and runs the job to their end. */
  void run(Object... options) {
    pipeline.send(List.copyOf(records));
    records.clear();
    pipeline.catchUp(options);
  }

  List<String> reasons() {
    return pipeline.deadLetters().stream().map(letter -> letter.path("reason").asText()).toList();
  }

  void audit() {
    pipeline.command("audit").exits(0);
  }

  @Override
  public void close() {
    pipeline.close();
  }

  private void add(int id, @Nullable String value) {
    records.add(
        new ProducerRecord<>(pipeline.name(), id % 2, key(id), value == null ? null : json(value)));
  }

  private static byte[] key(int id) {
    return json("{'id':%d}".formatted(id));
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  private static String row(int id, String fields) {
    return "{'id':%d,%s}".formatted(id, fields);
  }

  private static String change(String op, long lsn, String before, String after) {
    long at = Instant.parse("2026-03-02T09:00:00Z").toEpochMilli() + lsn;
    return "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':%d},'before':%s,'after':%s}"
        .formatted(op, lsn, at, before, after);
  }
}
