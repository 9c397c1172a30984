package io.tidewater.jobs.audit.rows;

import io.tidewater.jobs.audit.report.CoveredRange;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RecordOrigin;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Works out which of the records that a table has taken can be reread from Kafka, and reads them.
 */
final class KafkaCoverage {

  private final Pipeline.Source source;
  private final Progress live;
  private final boolean isAdopted;
  private final boolean hasBackfill;
  private final Map<RecordOrigin.Log, Long> lowestStored = new HashMap<>();
  private final Map<RecordOrigin.Log, CoveredRange> ranges = new LinkedHashMap<>();

  /** The ends of the runs of offsets, within the ranges, whose records are unknown; by start. */
  private final SortedGroups holes;

  private boolean hasHoles;

  KafkaCoverage(
      Pipeline.Source source,
      Table table,
      Progress live,
      Progress backfill,
      ScratchDatabase scratch) {
    this.hasBackfill = !backfill.topics().isEmpty();
    this.source = source;
    this.live = live;
    this.holes = scratch.newSortedGroups();
    Schema first =
        Collections.min(table.schemas().values(), Comparator.comparingInt(Schema::schemaId));
    this.isAdopted =
        first.findField(SystemColumns.OFFSET.name()) == null
            || !table
                .properties()
                .getOrDefault("tidewater.progress.first-sequence", "")
                .equals("1");
  }

  /** Takes the origin of each stored row, before Kafka is read. */
  void noteStored(RecordOrigin origin) {
    if (origin.isReadBy(live)) {
      lowestStored.merge(origin.log(), origin.offset(), Math::min);
    }
  }

  /** Passes on each record that the table is known to have taken, partition by partition. */
  void read(KafkaAccess kafka, Consumer<KafkaRecord> records) throws IOException {
    for (Map.Entry<String, TopicPosition> topic : new TreeMap<>(live.topics()).entrySet()) {
      read(kafka, topic.getKey(), topic.getValue(), records);
    }
  }

  /** For a record that may have given a row, which cannot be worked out again. */
  void leaveOut(RecordOrigin origin) {
    leaveOut(origin.log(), origin.offset(), origin.offset() + 1);
  }

  /** Whether the table may rightly have a row from there that no record accounts for. */
  boolean excuses(@Nullable RecordOrigin origin) {
    if (origin == null || !live.topics().containsKey(origin.log().topic())) {
      return isAdopted
          || (hasBackfill
              && origin != null
              && origin.log().topic().startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX));
    }
    if (!origin.isReadBy(live) || origin.offset() < 0 || origin.log().epoch() < 0) {
      return false;
    }
    CoveredRange range = ranges.get(origin.log());
    return range == null
        || origin.offset() < range.from()
        || origin.offset() >= range.to()
        || holes
            .floor(origin.log().toBytes(), SortKey.of(origin.offset()))
            .filter(end -> Arrays.compareUnsigned(SortKey.of(origin.offset()), end) < 0)
            .isPresent();
  }

  /** Whether the table is the result of the records that were read again, and of nothing else. */
  boolean isComplete() {
    return !isAdopted
        && !hasBackfill
        && !hasHoles
        && ranges.values().stream()
            .allMatch(
                range ->
                    range.log().epoch() == 0 && range.from() == 0 && range.to() == range.tableAt());
  }

  List<CoveredRange> ranges() {
    return List.copyOf(ranges.values());
  }

  private void read(
      KafkaAccess kafka, String topic, TopicPosition position, Consumer<KafkaRecord> records)
      throws IOException {
    position
        .offsets()
        .forEach(
            (partition, end) -> {
              RecordOrigin.Log log = new RecordOrigin.Log(topic, partition, position.epoch());
              ranges.put(log, new CoveredRange(log, end, end, end, false));
            });
    boolean isCompacted;
    try (Topics topics = new Topics(kafka)) {
      if (!source.topics().contains(topic)
          || topics.partitions(topic) == 0
          || !TopicIds.continues(position.id(), topics.id(topic))) {
        return;
      }
      isCompacted = topics.settings(topic).getOrDefault("cleanup.policy", "").contains("compact");
    }
    Map<Integer, Long> atInstant = startsAtInstant(kafka, topic, position);
    Map<RecordOrigin.Log, Long> next = new HashMap<>();
    TopicReader.read(
        kafka,
        topic,
        (partition, held) -> {
          RecordOrigin.Log log = new RecordOrigin.Log(topic, partition, position.epoch());
          long end = position.offsets().getOrDefault(partition, 0L);
          long to = Math.min(end, held.to());
          long start = Math.min(knownStart(log, end), atInstant.getOrDefault(partition, end));
          long from = Math.min(to, Math.max(start, held.from()));
          ranges.put(log, new CoveredRange(log, from, to, end, isCompacted));
          next.put(log, from);
          return new TopicReader.Span(from, to);
        },
        fetched -> {
          KafkaRecord record =
              new KafkaRecord(
                  topic,
                  fetched.partition(),
                  fetched.offset(),
                  position.epoch(),
                  fetched.timestamp(),
                  fetched.key(),
                  fetched.value(),
                  null,
                  List.of(fetched.headers().toArray()));
          if (isCompacted) {
            RecordOrigin.Log log = RecordOrigin.of(record).log();
            leaveOut(log, next.getOrDefault(log, 0L), record.offset());
            next.put(log, record.offset() + 1);
          }
          records.accept(record);
        });
    if (isCompacted) {
      next.forEach(
          (log, from) -> leaveOut(log, from, Objects.requireNonNull(ranges.get(log)).to()));
    }
  }

  /**
   * A table does not record where its job or an epoch began, but its rows show a place after that.
   */
  private long knownStart(RecordOrigin.Log log, long end) {
    Pipeline.Start start = source.start();
    return log.epoch() == 0
            && (start.kind() == Pipeline.Start.Kind.EARLIEST
                || start.kind() == Pipeline.Start.Kind.OFFSETS)
        ? start.offsets().getOrDefault(log.topic(), Map.of()).getOrDefault(log.partition(), 0L)
        : lowestStored.getOrDefault(log, end);
  }

  private Map<Integer, Long> startsAtInstant(
      KafkaAccess kafka, String topic, TopicPosition position) {
    Instant instant = source.start().instant();
    Map<Integer, Long> starts = new HashMap<>();
    if (instant != null && position.epoch() == 0) {
      Map<TopicPartition, Long> times = new HashMap<>();
      position
          .offsets()
          .keySet()
          .forEach(
              number ->
                  times.put(
                      new TopicPartition(topic, number), Math.max(0, instant.toEpochMilli())));
      try (var consumer = new KafkaConsumer<byte[], byte[]>(kafka.consumerProperties())) {
        consumer
            .offsetsForTimes(times)
            .forEach(
                (partition, found) -> {
                  if (found != null) {
                    starts.put(partition.partition(), found.offset());
                  }
                });
      }
    }
    return starts;
  }

  private void leaveOut(RecordOrigin.Log log, long from, long to) {
    if (from < to) {
      holes.put(log.toBytes(), SortKey.of(from), SortKey.of(to));
      hasHoles = true;
    }
  }
}
