package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.delete;
import static io.tidewater.cli.e2e.Change.put;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestPipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Keeps sending changes with disorder, duplicates, deletes, partition moves and bad records. */
final class MessyStream implements AutoCloseable {
  static final int PARTITIONS = 3;
  private static final int BURST = 6;

  /** A record that has reached Kafka; a bad one has a value that is not its change's. */
  record Sent(int partition, long offset, Change change, String value) {
    boolean isBad() {
      return !value.equals(change.json());
    }
  }

  private final TestPipeline pipeline;
  private final Random random;
  private final List<Sent> sent = new ArrayList<>();
  private final long[] nextOffsets = new long[PARTITIONS];
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> sending;
  private boolean closed;

  MessyStream(TestPipeline pipeline, long seed) {
    this.pipeline = pipeline;
    this.random = new Random(seed);
    this.sending = timer.scheduleWithFixedDelay(this::sendBurst, 0, 30, TimeUnit.MILLISECONDS);
  }

  synchronized List<Sent> sent() {
    return List.copyOf(sent);
  }

  @Override
  public synchronized void close() {
    assertThat(sending).as("sending has not failed").isNotDone();
    closed = true;
    timer.shutdown();
  }

  private synchronized void sendBurst() {
    if (closed) {
      return;
    }
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < BURST; i++) {
      int partition = random.nextInt(PARTITIONS);
      Change change = nextChange();
      String value = random.nextInt(40) == 0 ? spoil(change.json()) : change.json();
      sent.add(new Sent(partition, nextOffsets[partition]++, change, value));
      records.add(new ProducerRecord<>(pipeline.name(), partition, null, value.getBytes(UTF_8)));
    }
    pipeline.send(records);
  }

  private Change nextChange() {
    int count = sent.size();
    if (count > 0 && random.nextInt(10) == 0) {
      return sent.get(random.nextInt(count)).change();
    }
    // Most keys soon go quiet, so that a later change does not hide the loss of an earlier one.
    int key =
        random.nextInt(5) == 0 ? random.nextInt(1 + count / 4) : count / 4 + random.nextInt(30);
    long revision = (count - random.nextInt(500)) * 10_000_000L + count;
    Change change =
        random.nextInt(6) == 0 ? delete("key " + key, revision) : put("key " + key, revision);
    return change.onDay(random.nextInt(3));
  }

  private String spoil(String json) {
    return random.nextBoolean() ? json.substring(1) : json.replace("\"id\"", "\"no id\"");
  }
}
