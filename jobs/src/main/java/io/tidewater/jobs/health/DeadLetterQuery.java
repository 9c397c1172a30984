package io.tidewater.jobs.health;

import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.internal.SideConsumer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Fills samples from the end of a dead-letter topic. However large the topic is, it reads a bounded
 * number of records and bytes, and stops at the deadline with what it has.
 */
final class DeadLetterQuery {
  private static final long MAX_BYTES = 32 << 20;
  private static final Duration POLL = Duration.ofMillis(50);

  private final List<DeadLetterSample> samples;
  private final int maxRecords;
  private final HealthClients clients;
  private final Deadline deadline;
  private boolean isSampling;

  DeadLetterQuery(
      List<DeadLetterSample> samples, int maxRecords, HealthClients clients, Deadline deadline) {
    this.samples = samples;
    this.maxRecords = maxRecords;
    this.clients = clients;
    this.deadline = deadline;
  }

  /** Returns whether it has read all that the samples could have. */
  boolean run(String name) throws ExecutionException, InterruptedException, TimeoutException {
    TopicDescription topic = clients.describe(name, deadline);
    if (topic == null) {
      return true;
    }
    Consumer<byte[], byte[]> consumer = clients.consumer();
    Map<TopicPartition, Long> ends = seekToTails(consumer, topic);
    long bytes = 0;
    while (!ends.isEmpty() && bytes < MAX_BYTES && !deadline.hasPassed()) {
      var records = consumer.poll(POLL);
      for (ConsumerRecord<byte[], byte[]> record : records) {
        bytes +=
            Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        long end = ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L);
        if (record.offset() < end) {
          count(record, topic);
        }
      }
      records
          .nextOffsets()
          .forEach(
              (partition, next) -> {
                if (next.offset() >= ends.getOrDefault(partition, 0L)) {
                  ends.remove(partition);
                  consumer.pause(List.of(partition));
                }
              });
    }
    if (!ends.isEmpty()
        && deadline.hasPassed()
        && samples.stream().allMatch(sample -> sample.size() == 0)) {
      throw new TimeoutException();
    }
    return ends.isEmpty() && !isSampling;
  }

  /** Shares the sample among the partitions by their size, and returns the ends to read up to. */
  private Map<TopicPartition, Long> seekToTails(
      Consumer<byte[], byte[]> consumer, TopicDescription topic) {
    List<TopicPartition> partitions =
        topic.partitions().stream()
            .map(each -> new TopicPartition(topic.name(), each.partition()))
            .toList();
    Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, deadline.left());
    Map<TopicPartition, Long> ends =
        new HashMap<>(consumer.endOffsets(partitions, deadline.left()));
    Map<TopicPartition, Long> sizes = new HashMap<>();
    ends.forEach(
        (partition, end) -> {
          long start =
              Math.max(
                  starts.getOrDefault(partition, 0L),
                  samples.stream()
                      .mapToLong(sample -> sample.startIn(topic, partition.partition()))
                      .min()
                      .orElse(0));
          if (start < end) {
            sizes.put(partition, end - start);
          }
        });
    long total = sizes.values().stream().mapToLong(Long::longValue).sum();
    isSampling = total > maxRecords;
    ends.keySet().retainAll(sizes.keySet());
    consumer.assign(List.copyOf(ends.keySet()));
    sizes.forEach(
        (partition, size) -> {
          long share = (long) Math.ceil((double) maxRecords * size / total);
          consumer.seek(partition, ends.getOrDefault(partition, size) - Math.min(size, share));
        });
    return ends;
  }

  private void count(ConsumerRecord<byte[], byte[]> record, TopicDescription topic) {
    SideFormat.Stored stored;
    try {
      stored = SideFormat.read(record);
    } catch (TopicException foreignOrNewer) {
      // It has no reason that this release can read. `peek` reports such records.
      return;
    }
    // An erasure moves old records to the end of the topic.
    long firstOffset = SideConsumer.firstOffsetOf(record).orElse(-1);
    for (DeadLetterSample sample : samples) {
      if (stored.omitted() != Omitted.ERASED
          && sample.owns(stored)
          && firstOffset >= sample.startIn(topic, record.partition())) {
        sample.add(stored);
      }
    }
  }
}
