package io.tidewater.operators.source.internal;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Carries the offsets of completed checkpoints from a reader to its fetcher, for the consumer
 * group. Each offset gets a {@link Heartbeat} as its metadata.
 */
public final class GroupOffsets {
  private final NavigableMap<Long, List<PartitionSplit>> pending = new TreeMap<>();
  private final AtomicReference<Map<TopicPartition, OffsetAndMetadata>> due =
      new AtomicReference<>(Map.of());

  public void checkpointed(long checkpoint, List<PartitionSplit> splits) {
    pending.put(checkpoint, List.copyOf(splits));
  }

  public void completed(long checkpoint, Heartbeat heartbeat) {
    List<PartitionSplit> splits = pending.get(checkpoint);
    pending.headMap(checkpoint, true).clear();
    if (splits != null) {
      String metadata = heartbeat.toMetadata();
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      for (PartitionSplit split : splits) {
        // Of several tables that read a partition, the last counts.
        offsets.merge(
            split.topicPartition(),
            new OffsetAndMetadata(split.offset(), metadata),
            BinaryOperator.minBy(Comparator.comparingLong(OffsetAndMetadata::offset)));
      }
      due.set(offsets);
    }
  }

  /** For the fetcher's thread. */
  public Map<TopicPartition, OffsetAndMetadata> takeDue() {
    return due.getAndSet(Map.of());
  }
}
