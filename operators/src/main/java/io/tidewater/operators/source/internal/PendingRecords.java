package io.tidewater.operators.source.internal;

import static java.util.stream.Collectors.toMap;

import io.tidewater.operators.kafka.KafkaAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Counts the offsets that a reader has yet to read. It asks the brokers for the partitions' ends
 * itself, because a consumer learns them only from fetches, and so not while a partition is paused
 * or the job is under backpressure.
 */
public final class PendingRecords implements AutoCloseable {
  /** How often to call {@link #refresh}. */
  public static final Duration INTERVAL = Duration.ofSeconds(5);

  static final Duration STALE_AFTER = Duration.ofSeconds(20);

  private record End(long offset, long askedAt) {}

  private final KafkaAccess kafka;
  private final List<PartitionState> partitions;
  private final LongSupplier nanoClock;
  private final Map<TopicPartition, End> ends = new ConcurrentHashMap<>();
  private volatile @Nullable Admin admin;

  /** Follows a reader's list of partitions, which must be safe to read from any thread. */
  public PendingRecords(
      KafkaAccess kafka, List<PartitionState> partitions, LongSupplier nanoClock) {
    this.kafka = kafka;
    this.partitions = partitions;
    this.nanoClock = nanoClock;
  }

  /** Creates the client, if a partition needs it. For the reader's thread, like {@link #close}. */
  public void connect() {
    if (admin == null && partitions.stream().anyMatch(partition -> !partition.hasLimit())) {
      admin = kafka.admin();
    }
  }

  /** Asks for the ends, and does not wait. An end that is not answered goes stale. */
  public void refresh() {
    Admin client = admin;
    if (client == null) {
      return;
    }
    long askedAt = nanoClock.getAsLong();
    Map<TopicPartition, OffsetSpec> request =
        partitions.stream()
            .map(partition -> partition.start.topicPartition())
            .distinct()
            .collect(toMap(partition -> partition, partition -> OffsetSpec.latest()));
    ListOffsetsResult result =
        client.listOffsets(
            request,
            new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)
                .timeoutMs((int) STALE_AFTER.toMillis()));
    for (TopicPartition partition : request.keySet()) {
      var unused =
          result
              .partitionResult(partition)
              .whenComplete(
                  (end, failure) -> {
                    if (failure == null) {
                      noteEnd(partition, end.offset(), askedAt);
                    }
                  });
    }
  }

  /**
   * The count, or NaN if any part of it is unknown.
   *
   * @param assigned how many partitions the reader was assigned; negative until it has been told
   */
  public Number count(int assigned) {
    if (assigned < 0 || partitions.size() < assigned) {
      return Double.NaN;
    }
    // Several tables may read one partition, and the last of them counts.
    Map<TopicPartition, Long> pending = new HashMap<>();
    for (PartitionState partition : partitions) {
      long end = partition.limit;
      if (!partition.hasLimit()) {
        End known = ends.get(partition.start.topicPartition());
        if (known == null || nanoClock.getAsLong() - known.askedAt > STALE_AFTER.toNanos()) {
          return Double.NaN;
        }
        end = Math.max(known.offset, partition.end);
      }
      pending.merge(
          partition.start.topicPartition(), Math.max(0, end - partition.offset), Math::max);
    }
    return pending.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public void close() {
    Admin client = admin;
    admin = null;
    if (client != null) {
      client.close(Duration.ZERO);
    }
  }

  void noteEnd(TopicPartition partition, long offset, long askedAt) {
    ends.merge(
        partition,
        new End(offset, askedAt),
        (old, now) -> now.askedAt - old.askedAt < 0 ? old : now);
  }
}
