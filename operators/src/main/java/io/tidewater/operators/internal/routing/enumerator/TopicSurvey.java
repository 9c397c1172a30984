package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.source.TopicMetadata;
import io.tidewater.operators.source.internal.EndOffsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.LoggerFactory;

/** Asks the brokers about many topics at once, so that one which fails hides none of the others. */
record TopicSurvey(Admin admin) {
  private static final int TIMEOUT_MILLIS = 3000;
  private static final int LIST_TIMEOUT_MILLIS = 30_000;

  Set<String> names() throws ExecutionException, InterruptedException {
    return admin.listTopics(new ListTopicsOptions().timeoutMs(LIST_TIMEOUT_MILLIS)).names().get();
  }

  /** A topic that does not exist is empty, and one that got no answer is left out. */
  Map<String, Optional<TopicMetadata.Outline>> outlines(Set<String> topics)
      throws InterruptedException {
    Map<String, Optional<TopicMetadata.Outline>> outlines = new HashMap<>();
    var described =
        admin.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS));
    for (var topic : described.topicNameValues().entrySet()) {
      try {
        TopicDescription found = topic.getValue().get();
        outlines.put(
            topic.getKey(),
            Optional.of(
                new TopicMetadata.Outline(
                    String.valueOf(found.topicId()), found.partitions().size())));
      } catch (ExecutionException e) {
        if (e.getCause() instanceof UnknownTopicOrPartitionException) {
          outlines.put(topic.getKey(), Optional.empty());
        } else {
          LoggerFactory.getLogger(TopicSurvey.class)
              .warn("Could not check topic {}: {}", topic.getKey(), String.valueOf(e.getCause()));
        }
      }
    }
    return outlines;
  }

  /** A number that changes whenever one of the topics gets a record. */
  long sizeOf(List<String> topics) throws ExecutionException, InterruptedException {
    Set<TopicPartition> partitions = new HashSet<>();
    outlines(Set.copyOf(topics))
        .forEach(
            (name, outline) ->
                IntStream.range(0, outline.map(TopicMetadata.Outline::partitions).orElse(0))
                    .forEach(number -> partitions.add(new TopicPartition(name, number))));
    return EndOffsets.request(admin, partitions).all().get().values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }
}
