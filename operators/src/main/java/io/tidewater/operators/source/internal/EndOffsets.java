package io.tidewater.operators.source.internal;

import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** Asks the brokers for the offset after each partition's last committed record. */
public interface EndOffsets {
  int TIMEOUT_MILLIS = 5000;

  /** The answer fails if any of the partitions does. */
  CompletionStage<Map<TopicPartition, Long>> of(Set<TopicPartition> partitions);

  /** Makes a request for each question. */
  static EndOffsets through(Admin admin) {
    return partitions -> among(request(admin, partitions), partitions);
  }

  static ListOffsetsResult request(Admin admin, Set<TopicPartition> partitions) {
    return admin.listOffsets(
        partitions.stream()
            .collect(toMap(partition -> partition, partition -> OffsetSpec.latest())),
        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(TIMEOUT_MILLIS));
  }

  /** Picks some partitions out of a request. */
  static CompletionStage<Map<TopicPartition, Long>> among(
      ListOffsetsResult result, Set<TopicPartition> partitions) {
    Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
    KafkaFuture<?>[] each =
        partitions.stream()
            .map(
                partition ->
                    result
                        .partitionResult(partition)
                        .thenApply(end -> ends.put(partition, end.offset())))
            .toArray(KafkaFuture<?>[]::new);
    return KafkaFuture.allOf(each).toCompletionStage().thenApply(unused -> ends);
  }
}
