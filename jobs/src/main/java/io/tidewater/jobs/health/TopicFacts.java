package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** What the brokers say of some topics. Each question is asked once, for all of them. */
final class TopicFacts {
  private final Admin admin;
  private final Deadline deadline;
  private final Map<String, TopicDescription> topics = new HashMap<>();
  private final Map<String, PartitionLag.Retention> retentions = new HashMap<>();
  private final Map<Instant, Map<TopicPartition, Long>> byTime = new HashMap<>();
  private final Map<TopicPartition, Long> earliest;
  private final Map<TopicPartition, Long> committed;
  private final Map<TopicPartition, Long> ends;

  TopicFacts(Admin admin, Set<String> names, Deadline deadline)
      throws ExecutionException, InterruptedException, TimeoutException {
    this.admin = admin;
    this.deadline = deadline;
    for (var answer : admin.describeTopics(names).topicNameValues().entrySet()) {
      try {
        topics.put(answer.getKey(), deadline.await(answer.getValue()));
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
    this.earliest = offsets(OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    this.committed = offsets(OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    this.ends = offsets(OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    readRetentions();
  }

  /** Null if the topic does not exist. */
  @Nullable TopicDescription describe(String topic) {
    return topics.get(topic);
  }

  /**
   * By partition, the offsets at which a table without progress begins, unless that is the
   * earliest.
   */
  Map<Integer, Long> startOf(TopicDescription topic, Pipeline.Start start)
      throws ExecutionException, InterruptedException, TimeoutException {
    if (start.kind() == Pipeline.Start.Kind.EARLIEST
        || start.kind() == Pipeline.Start.Kind.OFFSETS) {
      return start.offsets().getOrDefault(topic.name(), Map.of());
    }
    Instant at = start.instant();
    if (at != null && !byTime.containsKey(at)) {
      byTime.put(
          at,
          offsets(
              OffsetSpec.forTimestamp(Math.max(0, at.toEpochMilli())),
              IsolationLevel.READ_COMMITTED));
    }
    Map<Integer, Long> starts = new HashMap<>();
    for (TopicPartition partition : partitionsOf(topic)) {
      Long offset =
          byTime.getOrDefault(at, Map.of()).getOrDefault(partition, committed.get(partition));
      if (offset != null) {
        starts.put(partition.partition(), offset);
      }
    }
    return starts;
  }

  /** Where a table with these offsets stands, without the time of its next records. */
  Map<TopicPartition, PartitionLag> lagIn(TopicDescription topic, Map<Integer, Long> inTable) {
    Map<TopicPartition, PartitionLag> lags = new LinkedHashMap<>();
    for (TopicPartition partition : partitionsOf(topic)) {
      Long first = earliest.get(partition);
      if (first != null) {
        long next = inTable.getOrDefault(partition.partition(), first);
        lags.put(
            partition,
            new PartitionLag(
                partition.toString(),
                next,
                first,
                committed.getOrDefault(partition, next),
                null,
                Objects.requireNonNull(retentions.get(topic.name()))));
      }
    }
    return lags;
  }

  boolean isPastTheEnd(TopicPartition partition, long offset) {
    return offset > ends.getOrDefault(partition, offset);
  }

  /** Leaves out the partitions that have no such offset. */
  private Map<TopicPartition, Long> offsets(OffsetSpec spec, IsolationLevel level)
      throws ExecutionException, InterruptedException, TimeoutException {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    topics
        .values()
        .forEach(topic -> partitionsOf(topic).forEach(partition -> request.put(partition, spec)));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    deadline
        .await(admin.listOffsets(request, new ListOffsetsOptions(level)).all())
        .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
    offsets.values().removeIf(offset -> offset < 0);
    return offsets;
  }

  private void readRetentions() throws ExecutionException, InterruptedException, TimeoutException {
    List<ConfigResource> resources =
        topics.keySet().stream()
            .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
            .toList();
    for (var answer : admin.describeConfigs(resources).values().entrySet()) {
      Config config = new Config(List.of());
      try {
        config = deadline.await(answer.getValue());
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof AuthorizationException)) {
          throw e;
        }
      }
      retentions.put(answer.getKey().name(), retentionIn(config));
    }
  }

  private static List<TopicPartition> partitionsOf(TopicDescription topic) {
    return topic.partitions().stream()
        .map(each -> new TopicPartition(topic.name(), each.partition()))
        .toList();
  }

  private static PartitionLag.Retention retentionIn(Config config) {
    boolean deletes =
        setting(config, TopicConfig.CLEANUP_POLICY_CONFIG)
            .contains(TopicConfig.CLEANUP_POLICY_DELETE);
    long millis = Long.parseLong(setting(config, TopicConfig.RETENTION_MS_CONFIG));
    long bytes = Long.parseLong(setting(config, TopicConfig.RETENTION_BYTES_CONFIG));
    return new PartitionLag.Retention(
        deletes && millis >= 0 && millis < Long.MAX_VALUE ? Duration.ofMillis(millis) : null,
        deletes && bytes >= 0);
  }

  private static String setting(Config config, String name) {
    return Optional.ofNullable(config.get(name)).map(ConfigEntry::value).orElse("-1");
  }
}
