package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.source.TopicMetadata;
import io.tidewater.operators.source.internal.EndOffsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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
    return EndOffsets.request(admin, partitionsOf(Set.copyOf(topics))).all().get().values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  /**
   * The same routes, beginning with those whose topics have the most that the consumer group has
   * not read. The order is only a convenience, so it does not wait long for the brokers.
   */
  Map<String, List<String>> busiestFirst(Map<String, List<String>> routes, String group)
      throws InterruptedException {
    Set<String> topics = routes.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    var read = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata();
    var ends = EndOffsets.request(admin, partitionsOf(topics)).all();
    Map<TopicPartition, OffsetAndMetadata> offsets = answerOrNone(read);
    Map<String, Long> backlogs = new HashMap<>();
    answerOrNone(ends)
        .forEach(
            (partition, end) -> {
              OffsetAndMetadata next = offsets.get(partition);
              backlogs.merge(
                  partition.topic(), end.offset() - (next == null ? 0 : next.offset()), Long::sum);
            });
    Map<String, List<String>> sorted = new LinkedHashMap<>();
    routes.entrySet().stream()
        .sorted(
            Comparator.comparingLong(
                route ->
                    -route.getValue().stream()
                        .mapToLong(topic -> backlogs.getOrDefault(topic, 0L))
                        .sum()))
        .forEach(route -> sorted.put(route.getKey(), route.getValue()));
    return sorted;
  }

  private static <T> Map<TopicPartition, T> answerOrNone(Future<Map<TopicPartition, T>> answer)
      throws InterruptedException {
    try {
      return answer.get(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      return Map.of();
    }
  }

  private Set<TopicPartition> partitionsOf(Set<String> topics) throws InterruptedException {
    Set<TopicPartition> partitions = new HashSet<>();
    outlines(topics)
        .forEach(
            (name, outline) ->
                IntStream.range(0, outline.map(TopicMetadata.Outline::partitions).orElse(0))
                    .forEach(number -> partitions.add(new TopicPartition(name, number))));
    return partitions;
  }
}
