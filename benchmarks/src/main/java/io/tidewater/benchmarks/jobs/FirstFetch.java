package io.tidewater.benchmarks.jobs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Notes when a process gets its first record, which starts every contender's clock alike. It is a
 * producer's interceptor too, because a pipeline gives all its clients the same properties.
 */
public final class FirstFetch
    implements ConsumerInterceptor<byte[], byte[]>, ProducerInterceptor<byte[], byte[]> {
  /** In the working directory, with epoch milliseconds. */
  public static final String FILE = "first-fetch";

  /**
   * While the working directory has this file, the first record is held back, and the clock with
   * it.
   */
  public static final String HOLD = "hold-first-fetch";

  /** A line for each topic that has given a record. */
  private static final String TOPICS = "fetched-topics";

  private static final Set<String> topics = new HashSet<>();

  /** When the process that ran in this folder got its first record. */
  public static long in(Path folder) throws IOException {
    return Long.parseLong(Files.readString(folder.resolve(FILE)));
  }

  /** How many topics have given it a record so far, including one that is held back. */
  public static int topicsIn(Path folder) throws IOException {
    return Files.exists(folder.resolve(TOPICS))
        ? Files.readAllLines(folder.resolve(TOPICS)).size()
        : 0;
  }

  /** Clears what an earlier process has noted in this folder. */
  public static void forget(Path folder) throws IOException {
    Files.delete(folder.resolve(TOPICS));
    Files.delete(folder.resolve(FILE));
  }

  private static synchronized void note(TopicPartition partition) {
    if (!topics.add(partition.topic())) {
      return;
    }
    try {
      Files.writeString(
          Path.of(TOPICS),
          partition.topic() + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      if (topics.size() == 1) {
        while (Files.exists(Path.of(HOLD))) {
          LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
        Files.writeString(Path.of(FILE), Long.toString(System.currentTimeMillis()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    records.partitions().forEach(FirstFetch::note);
    return records;
  }

  @Override
  public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
    return record;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
