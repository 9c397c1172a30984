package io.tidewater.jobs.health;

import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.internal.SideConsumer;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Counts the reasons at the end of a dead-letter topic. However large the topic is, it reads a
 * bounded number of records and bytes, and stops at the deadline with what it has.
 */
final class DeadLetterQuery {
  private static final int MAX_RECORDS = 1_000;
  private static final long MAX_BYTES = 32 << 20;
  private static final Duration POLL = Duration.ofMillis(50);

  private record Origin(String topic, int epoch, int partition, long offset) {}

  private final PipelineProgress progress;
  private final HealthClients clients;
  private final Deadline deadline;
  private final OwnRecords owner;
  private final ReasonSummary summary;
  private final Set<Origin> seen = new HashSet<>();
  private final Map<String, Long> counts = new HashMap<>();

  DeadLetterQuery(PipelineProgress progress, HealthClients clients, Deadline deadline) {
    this.progress = progress;
    this.clients = clients;
    this.deadline = deadline;
    this.owner = OwnRecords.of(progress);
    this.summary = ReasonSummary.ofNames(declaredNames(progress));
  }

  /** The number of sampled dead letters for each summary of a reason. */
  Map<String, Long> run() throws ExecutionException, InterruptedException, TimeoutException {
    TopicDescription topic = clients.describe(progress.pipeline().deadLetterTopic(), deadline);
    if (topic == null) {
      return counts;
    }
    Map<Integer, Long> replayed = replayedOffsets(topic);
    Consumer<byte[], byte[]> consumer = clients.consumer();
    Map<TopicPartition, Long> ends = seekToTails(consumer, topic, replayed);
    long bytes = 0;
    while (!ends.isEmpty() && bytes < MAX_BYTES && !deadline.hasPassed()) {
      var records = consumer.poll(POLL);
      for (ConsumerRecord<byte[], byte[]> record : records) {
        bytes +=
            Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        long end = ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L);
        // An erasure moves old records to the end of the topic.
        long firstOffset = SideConsumer.firstOffsetOf(record).orElse(-1);
        if (record.offset() < end && firstOffset >= replayed.getOrDefault(record.partition(), 0L)) {
          count(record);
        }
      }
      records
          .nextOffsets()
          .forEach(
              (partition, next) -> {
                if (next.offset() >= ends.getOrDefault(partition, 0L)) {
                  ends.remove(partition);
                  consumer.pause(List.of(partition));
                }
              });
    }
    if (counts.isEmpty() && !ends.isEmpty() && deadline.hasPassed()) {
      throw new TimeoutException();
    }
    return counts;
  }

  /** The offsets below which replay has left nothing dead. It does not record which ones failed. */
  private Map<Integer, Long> replayedOffsets(TopicDescription topic) {
    TopicPosition position = progress.replay().topics().get(topic.name());
    return position != null
            && TopicIds.continues(position.id(), String.valueOf(topic.topicId()))
            && progress.ofReplay().counts().getOrDefault(Counts.DEAD, 0L) == 0
        ? position.offsets()
        : Map.of();
  }

  /** Shares the sample among the partitions by their size, and returns the ends to read up to. */
  private Map<TopicPartition, Long> seekToTails(
      Consumer<byte[], byte[]> consumer, TopicDescription topic, Map<Integer, Long> replayed) {
    List<TopicPartition> partitions =
        topic.partitions().stream()
            .map(each -> new TopicPartition(topic.name(), each.partition()))
            .toList();
    Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, deadline.left());
    Map<TopicPartition, Long> ends =
        new HashMap<>(consumer.endOffsets(partitions, deadline.left()));
    Map<TopicPartition, Long> sizes = new HashMap<>();
    ends.forEach(
        (partition, end) -> {
          long start =
              Math.max(
                  starts.getOrDefault(partition, 0L),
                  replayed.getOrDefault(partition.partition(), 0L));
          if (start < end) {
            sizes.put(partition, end - start);
          }
        });
    long total = sizes.values().stream().mapToLong(Long::longValue).sum();
    ends.keySet().retainAll(sizes.keySet());
    consumer.assign(List.copyOf(ends.keySet()));
    sizes.forEach(
        (partition, size) -> {
          long share = (long) Math.ceil((double) MAX_RECORDS * size / total);
          consumer.seek(partition, ends.getOrDefault(partition, size) - Math.min(size, share));
        });
    return ends;
  }

  private void count(ConsumerRecord<byte[], byte[]> record) {
    SideFormat.Stored stored;
    try {
      stored = SideFormat.read(record);
    } catch (TopicException foreignOrNewer) {
      // It has no reason that this release can read. `peek` reports such records.
      return;
    }
    KafkaRecord source = stored.record().source();
    if (stored.isOf(owner)
        && stored.omitted() != Omitted.ERASED
        && seen.add(
            new Origin(source.topic(), source.epoch(), source.partition(), source.offset()))) {
      counts.merge(summary.summarize(stored.record().reason()), 1L, Long::sum);
    }
  }

  /** The names in the pipeline file and in the table's schema. Any other name may be data. */
  private static List<String> declaredNames(PipelineProgress progress) {
    List<String> names = new ArrayList<>();
    for (var column : progress.pipeline().target().rows().columnsAndUnstored()) {
      names.add(column.name());
      names.addAll(column.from());
    }
    Table rows = progress.rowsTable();
    if (rows != null) {
      TypeUtil.indexById(rows.schema().asStruct())
          .values()
          .forEach(field -> names.add(field.name()));
    }
    return names;
  }
}
