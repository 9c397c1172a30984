package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.kafka.LogTruncations;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A consumer that is moved to wherever some routes stand in each partition. */
final class PartitionScan implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionScan.class);
  private static final Duration LAST_COMMIT = Duration.ofSeconds(5);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private final Set<TopicPartition> active = new HashSet<>();

  PartitionScan(KafkaConsumer<byte[], byte[]> consumer) {
    this.consumer = consumer;
  }

  boolean isAt(TopicPartition partition, long offset) {
    return positions.getOrDefault(partition, -1L) == offset;
  }

  long position(TopicPartition partition) {
    return positions.getOrDefault(partition, -1L);
  }

  boolean isActive() {
    return !active.isEmpty();
  }

  /** Reads on from where this cursor stands. */
  void follow(RouteCursor cursor) {
    TopicPartition partition = cursor.partition;
    Long before = positions.put(partition, cursor.offset);
    if (before == null) {
      consumer.assign(positions.keySet());
    }
    if (before == null || before != cursor.offset) {
      consumer.seek(partition, cursor.place());
    }
    if (active.add(partition)) {
      consumer.resume(List.of(partition));
    }
  }

  void pause(TopicPartition partition) {
    if (active.remove(partition)) {
      consumer.pause(List.of(partition));
    }
  }

  /** Lets go of a partition, so that the consumer asks no more about its topic. */
  void forget(TopicPartition partition) {
    active.remove(partition);
    if (positions.remove(partition) != null) {
      consumer.assign(positions.keySet());
    }
  }

  Map<TopicPartition, PolledRecords> poll(
      Duration timeout, Function<RecordField, RecordField.Reader> readers) {
    ConsumerRecords<byte[], byte[]> polled = consumer.poll(timeout);
    Map<TopicPartition, PolledRecords> found = new HashMap<>();
    polled
        .nextOffsets()
        .forEach(
            (partition, next) -> {
              OptionalLong lag = consumer.currentLag(partition);
              found.put(
                  partition,
                  new PolledRecords(
                      polled.records(partition),
                      position(partition),
                      next.offset(),
                      next.leaderEpoch().orElse(LogTruncations.NO_LEADER_EPOCH),
                      lag.isPresent() ? next.offset() + lag.getAsLong() : -1,
                      readers));
              positions.put(partition, next.offset());
            });
    return found;
  }

  Map<TopicPartition, Long> earliest(Set<TopicPartition> partitions) {
    return consumer.beginningOffsets(partitions);
  }

  void commitLater(Map<TopicPartition, OffsetAndMetadata> offsets) {
    consumer.commitAsync(offsets, (unused, failure) -> logFailedCommit(failure));
  }

  void commitNow(Map<TopicPartition, OffsetAndMetadata> offsets) {
    try {
      consumer.commitSync(offsets, LAST_COMMIT);
    } catch (KafkaException e) {
      logFailedCommit(e);
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  private static void logFailedCommit(@Nullable Exception failure) {
    if (failure != null) {
      LOG.warn(
          "Could not commit offsets to the consumer group; lag monitors will be behind", failure);
    }
  }
}
