package io.tidewater.cli.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestPipeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends every key once, then upserts and deletes of random keys without a pause, some out of order.
 */
final class Churn implements AutoCloseable {
  static final int PARTITIONS = 2;
  private static final int KEYS = 50_000;
  private static final int CHANGES_IN_BURST = 50;
  private static final long MILLIS_BETWEEN_BURSTS = 50;
  private static final int DISORDER = 20_000;

  private record Version(long revision, boolean isDelete) {}

  private final Map<String, Version> newest = new HashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final TestPipeline pipeline;
  private final Random random;
  private @Nullable Future<?> sending;
  private int sent;

  Churn(TestPipeline pipeline, long seed) {
    this.pipeline = pipeline;
    this.random = new Random(seed);
    send(KEYS);
  }

  void start() {
    sending =
        timer.scheduleWithFixedDelay(
            () -> send(CHANGES_IN_BURST), 0, MILLIS_BETWEEN_BURSTS, TimeUnit.MILLISECONDS);
  }

  /** Returns how many records were sent. */
  int stop() throws InterruptedException {
    assertThat(sending).as("the sender").isNotDone();
    timer.shutdown();
    assertThat(timer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    return sent;
  }

  /** The revision of each row that the table must hold. */
  Map<String, Long> oracle() {
    return newest.entrySet().stream()
        .filter(entry -> !entry.getValue().isDelete)
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().revision));
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void send(int count) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < count; i++, sent++) {
      String id = "order-" + (sent < KEYS ? sent : random.nextInt(KEYS));
      // The low half keeps any two revisions apart.
      long revision = ((long) sent + random.nextInt(DISORDER)) << Integer.SIZE | sent;
      Version version = new Version(revision, random.nextInt(20) == 0);
      newest.merge(id, version, (one, other) -> one.revision > other.revision ? one : other);
      String json =
          Json.text(
              Map.of(
                  "id",
                  id,
                  "revision",
                  revision,
                  "at",
                  Instant.ofEpochMilli(System.currentTimeMillis()).toString(),
                  "op",
                  version.isDelete ? "delete" : "put"));
      records.add(
          new ProducerRecord<>(
              pipeline.name(), random.nextInt(PARTITIONS), (byte[]) null, json.getBytes(UTF_8)));
    }
    pipeline.send(records);
  }
}
