package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.source.internal.EndOffsets;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.common.TopicPartition;

/** Puts the questions of many routes into one request. For the enumerator's thread. */
final class BatchedEndOffsets implements EndOffsets {
  private final Admin admin;
  private final Set<TopicPartition> asked = new HashSet<>();
  private CompletableFuture<ListOffsetsResult> request = new CompletableFuture<>();

  BatchedEndOffsets(Admin admin) {
    this.admin = admin;
  }

  @Override
  public CompletionStage<Map<TopicPartition, Long>> of(Set<TopicPartition> partitions) {
    asked.addAll(partitions);
    return request.thenCompose(result -> EndOffsets.among(result, partitions));
  }

  /** Sends the questions so far. */
  void send() {
    if (!asked.isEmpty()) {
      request.complete(EndOffsets.request(admin, asked));
      request = new CompletableFuture<>();
      asked.clear();
    }
  }
}
