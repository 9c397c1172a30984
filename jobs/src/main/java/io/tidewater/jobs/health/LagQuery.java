package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.flow.ResumePoints;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;

/** Asks the brokers for {@link ConsumerLag}, within one deadline. */
final class LagQuery {
  private static final Duration POLL = Duration.ofMillis(50);

  private final KafkaAccess kafka;
  private final Admin admin;
  private final Consumer<byte[], byte[]> consumer;
  private final HealthClients clients;
  private final Deadline deadline;
  private final List<String> breaks = new ArrayList<>();
  private final Map<TopicPartition, PartitionLag> found = new LinkedHashMap<>();

  LagQuery(KafkaAccess kafka, HealthClients clients, Deadline deadline) {
    this.kafka = kafka;
    this.clients = clients;
    this.admin = clients.admin();
    this.consumer = clients.consumer();
    this.deadline = deadline;
  }

  ConsumerLag run(List<String> topics, Pipeline.Start start, Progress live)
      throws ExecutionException, InterruptedException, TimeoutException {
    for (String topic : topics) {
      TopicPosition position = live.topics().get(topic);
      TopicDescription description = clients.describe(topic, deadline);
      if (description == null) {
        if (position != null) {
          breaks.add("Topic %s no longer exists.".formatted(topic));
        }
      } else if (position == null) {
        addPartitions(description, startOf(description, start));
      } else if (TopicIds.continues(position.id(), String.valueOf(description.topicId()))) {
        addPartitions(description, position.offsets());
        addTruncations(description, position, ResumePoints.leaderEpochs(live, topic));
      } else {
        breaks.add("Topic %s was deleted and recreated.".formatted(topic));
        addPartitions(description, Map.of());
      }
    }
    lookAtNextRecords();
    return new ConsumerLag(List.copyOf(found.values()), List.copyOf(breaks));
  }

  private Map<Integer, Long> startOf(TopicDescription topic, Pipeline.Start start)
      throws ExecutionException, InterruptedException, TimeoutException {
    if (start.kind() == Pipeline.Start.Kind.EARLIEST
        || start.kind() == Pipeline.Start.Kind.OFFSETS) {
      return start.offsets().getOrDefault(topic.name(), Map.of());
    }
    Map<Integer, Long> starts = offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    Instant at = start.instant();
    if (at != null) {
      OffsetSpec from = OffsetSpec.forTimestamp(Math.max(0, at.toEpochMilli()));
      starts.putAll(offsets(topic, from, IsolationLevel.READ_COMMITTED));
    }
    return starts;
  }

  private void addPartitions(TopicDescription topic, Map<Integer, Long> inTable)
      throws ExecutionException, InterruptedException, TimeoutException {
    var starts = offsets(topic, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    var committed = offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    var ends = offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    PartitionLag.Retention retention = retention(topic.name());
    starts.forEach(
        (number, earliest) -> {
          var partition = new TopicPartition(topic.name(), number);
          long next = inTable.getOrDefault(number, earliest);
          if (next > ends.getOrDefault(number, next)) {
            breaks.add("The table's offset %s is past the end of %s.".formatted(next, partition));
          }
          long end = committed.getOrDefault(number, next);
          found.put(
              partition,
              new PartitionLag(partition.toString(), next, earliest, end, null, retention));
        });
  }

  private void addTruncations(
      TopicDescription topic, TopicPosition position, Map<Integer, Integer> leaderEpochs)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> places = new HashMap<>();
    leaderEpochs.forEach(
        (number, epoch) -> {
          if (number < topic.partitions().size()) {
            places.put(
                new TopicPartition(topic.name(), number),
                LogTruncations.place(position.offsets().getOrDefault(number, 0L), epoch));
          }
        });
    LogTruncations.find(kafka, admin, places, deadline.left())
        .keySet()
        .forEach(
            partition ->
                breaks.add(
                    "The log of %s was truncated before the table's offset.".formatted(partition)));
  }

  /** A partition that has not given its record by the deadline keeps an unknown timestamp. */
  private void lookAtNextRecords() {
    Map<TopicPartition, PartitionLag> open = new HashMap<>(found);
    open.values().removeIf(each -> each.lag() == 0);
    if (open.isEmpty()) {
      return;
    }
    consumer.assign(List.copyOf(open.keySet()));
    // An earlier query may have paused them.
    consumer.resume(open.keySet());
    open.forEach((partition, at) -> consumer.seek(partition, Math.max(at.next(), at.earliest())));
    while (!open.isEmpty() && !deadline.hasPassed()) {
      var records = consumer.poll(POLL);
      records
          .nextOffsets()
          .forEach(
              (partition, reached) -> {
                PartitionLag at = open.get(partition);
                var first = records.records(partition).stream().findFirst();
                if (at == null || (first.isEmpty() && reached.offset() < at.end())) {
                  return;
                }
                // Without a record, only the markers and aborted records of transactions were left.
                long end = first.isEmpty() ? Math.max(at.next(), at.earliest()) : at.end();
                Instant time =
                    first
                        .filter(record -> record.timestamp() >= 0)
                        .map(record -> Instant.ofEpochMilli(record.timestamp()))
                        .orElse(null);
                found.put(
                    partition,
                    new PartitionLag(
                        at.partition(), at.next(), at.earliest(), end, time, at.retention()));
                open.remove(partition);
                consumer.pause(List.of(partition));
              });
    }
  }

  /** Leaves out the partitions that have no such offset. */
  private Map<Integer, Long> offsets(TopicDescription topic, OffsetSpec spec, IsolationLevel level)
      throws ExecutionException, InterruptedException, TimeoutException {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    for (TopicPartitionInfo partition : topic.partitions()) {
      request.put(new TopicPartition(topic.name(), partition.partition()), spec);
    }
    Map<Integer, Long> offsets = new TreeMap<>();
    deadline
        .await(admin.listOffsets(request, new ListOffsetsOptions(level)).all())
        .forEach((partition, answer) -> offsets.put(partition.partition(), answer.offset()));
    offsets.values().removeIf(offset -> offset < 0);
    return offsets;
  }

  private PartitionLag.Retention retention(String topic)
      throws ExecutionException, InterruptedException, TimeoutException {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Config config = new Config(List.of());
    try {
      config =
          deadline
              .await(admin.describeConfigs(List.of(resource)).all())
              .getOrDefault(resource, config);
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof AuthorizationException)) {
        throw e;
      }
    }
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
