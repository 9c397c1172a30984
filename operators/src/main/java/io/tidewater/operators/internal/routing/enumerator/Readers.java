package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.source.internal.PartitionSplit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.kafka.common.TopicPartition;

/**
 * The source's readers, and which of them has each partition. All routes of a partition share one.
 */
final class Readers {
  private final SplitEnumeratorContext<PartitionSplit> context;
  private final Set<Integer> ready = new HashSet<>();
  private final Set<Integer> ended = new HashSet<>();
  private final Map<TopicPartition, Integer> owners = new HashMap<>();

  Readers(SplitEnumeratorContext<PartitionSplit> context) {
    this.context = context;
  }

  /** Notes one that is ready. True if it was the last. */
  boolean add(int reader) {
    return ready.add(reader) && ready.size() == context.currentParallelism();
  }

  /** Forgets one that has failed. */
  void remove(int reader) {
    ready.remove(reader);
    ended.remove(reader);
  }

  /** Sends no more to this one, since a message to a reader that has ended fails the job. */
  void end(int reader) {
    ended.add(reader);
  }

  int ownerOf(TopicPartition partition) {
    Integer owner = owners.get(partition);
    if (owner == null) {
      owner = owners.size() % context.currentParallelism();
      owners.put(partition, owner);
    }
    return owner;
  }

  void send(int reader, SourceEvent message) {
    if (ready.contains(reader)
        && !ended.contains(reader)
        && context.registeredReaders().containsKey(reader)) {
      context.sendEventToSourceReader(reader, message);
    }
  }

  void sendToAll(IntFunction<SourceEvent> message) {
    ready.forEach(reader -> send(reader, message.apply(reader)));
  }
}
