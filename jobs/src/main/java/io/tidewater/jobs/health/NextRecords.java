package io.tidewater.jobs.health;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Looks at the first unread record of each table in each partition. Tables at one offset share a
 * look.
 */
final class NextRecords {
  private static final Duration POLL = Duration.ofMillis(50);

  private record From(TopicPartition partition, long offset) {}

  private final Consumer<byte[], byte[]> consumer;
  private final Deadline deadline;
  private final Map<TopicPartition, NavigableSet<Long>> wanted = new HashMap<>();
  private final Map<TopicPartition, Long> ends = new HashMap<>();
  private final Map<From, Instant> times = new HashMap<>();

  /** Only the markers and aborted records of transactions follow these. */
  private final Set<From> recordless = new HashSet<>();

  NextRecords(Consumer<byte[], byte[]> consumer, Deadline deadline) {
    this.consumer = consumer;
    this.deadline = deadline;
  }

  void want(TopicPartition partition, PartitionLag lag) {
    if (lag.lag() > 0) {
      wanted.computeIfAbsent(partition, unused -> new TreeSet<>()).add(firstUnread(lag));
      ends.put(partition, lag.end());
    }
  }

  /** A record that has not come by the deadline keeps an unknown timestamp. */
  void read() {
    if (wanted.isEmpty()) {
      return;
    }
    consumer.assign(List.copyOf(wanted.keySet()));
    // An earlier query may have paused them.
    consumer.resume(wanted.keySet());
    wanted.forEach((partition, offsets) -> consumer.seek(partition, offsets.first()));
    while (!wanted.isEmpty() && !deadline.hasPassed()) {
      var records = consumer.poll(POLL);
      records
          .nextOffsets()
          .forEach(
              (partition, reached) ->
                  take(partition, records.records(partition), reached.offset()));
    }
  }

  PartitionLag complete(TopicPartition partition, PartitionLag lag) {
    var from = new From(partition, firstUnread(lag));
    return new PartitionLag(
        lag.partition(),
        lag.next(),
        lag.earliest(),
        recordless.contains(from) ? from.offset : lag.end(),
        times.get(from),
        lag.retention());
  }

  private void take(
      TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, long reached) {
    NavigableSet<Long> offsets = wanted.get(partition);
    if (offsets == null) {
      return;
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      Set<Long> answered = offsets.headSet(record.offset(), true);
      if (record.timestamp() >= 0) {
        answered.forEach(
            offset ->
                times.put(new From(partition, offset), Instant.ofEpochMilli(record.timestamp())));
      }
      answered.clear();
    }
    if (reached >= ends.getOrDefault(partition, reached)) {
      offsets.forEach(offset -> recordless.add(new From(partition, offset)));
      offsets.clear();
    }
    if (offsets.isEmpty()) {
      wanted.remove(partition);
      consumer.pause(List.of(partition));
    } else if (offsets.first() > reached) {
      consumer.seek(partition, offsets.first());
    }
  }

  private static long firstUnread(PartitionLag lag) {
    return Math.max(lag.next(), lag.earliest());
  }
}
