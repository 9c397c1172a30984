package io.tidewater.operators.source.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Carries the offsets of completed checkpoints from a reader to its fetcher, for the consumer
 * group.
 */
public final class GroupOffsets {
  private final NavigableMap<Long, Map<TopicPartition, OffsetAndMetadata>> pending =
      new TreeMap<>();
  private final AtomicReference<Map<TopicPartition, OffsetAndMetadata>> due =
      new AtomicReference<>(Map.of());

  public void checkpointed(long checkpoint, List<PartitionSplit> splits) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    splits.forEach(
        split -> offsets.put(split.topicPartition(), new OffsetAndMetadata(split.offset())));
    pending.put(checkpoint, offsets);
  }

  public void completed(long checkpoint) {
    Map<TopicPartition, OffsetAndMetadata> offsets = pending.get(checkpoint);
    pending.headMap(checkpoint, true).clear();
    if (offsets != null) {
      due.set(offsets);
    }
  }

  /** For the fetcher's thread. */
  public Map<TopicPartition, OffsetAndMetadata> takeDue() {
    return due.getAndSet(Map.of());
  }
}
