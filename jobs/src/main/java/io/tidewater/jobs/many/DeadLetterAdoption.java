package io.tidewater.jobs.many;

import io.tidewater.jobs.decoding.PipelineFields;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.progress.AdoptedDeadLetters;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.FieldMatcher;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.sidetopics.UnroutedRecords;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.wiring.KafkaJobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicWriter;
import io.tidewater.operators.source.Start;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives a new table the records that belonged to no table, and that the source has dropped since.
 * They become dead letters of its own, which replay delivers. It reads all others from the source.
 */
final class DeadLetterAdoption {
  private static final String REASON =
      "the table did not exist yet, and the source has dropped the record since";

  private final UnroutedSearch search;
  private final PipelineProgress progress;
  private final Pipeline pipeline;

  DeadLetterAdoption(UnroutedSearch search, ConnectedPipeline table) throws InterruptedException {
    this.search = search;
    this.progress = table.progress();
    this.pipeline = table.pipeline();
  }

  /**
   * Does nothing once the table has offsets. Until then it may be repeated, and copies no record
   * twice.
   */
  Route before(TableRoute table, Route route) throws IOException {
    Pipeline.Start start = pipeline.source().start();
    if (!progress.staged().live().topics().isEmpty()
        || start.kind() == Pipeline.Start.Kind.LATEST
        || !search.concerns(table)) {
      return route;
    }
    Map<TopicPartition, Long> starts =
        new SourceTopics(pipeline.kafka(), pipeline.source().topics()).starts();
    if (search.reachesBefore(starts)) {
      adopt(starts);
    }
    if (start.kind() != Pipeline.Start.Kind.EARLIEST) {
      return route;
    }
    // If the source drops more before the route begins, the route must notice.
    Map<String, Map<Integer, Long>> offsets = new HashMap<>();
    starts.forEach(
        (partition, offset) ->
            offsets
                .computeIfAbsent(partition.topic(), topic -> new HashMap<>())
                .put(partition.partition(), offset));
    return route.startingAt(new Start.Offsets(offsets));
  }

  private void adopt(Map<TopicPartition, Long> starts) throws IOException {
    OwnRecords own = OwnRecords.of(progress);
    Set<List<Object>> copied = new HashSet<>();
    Map<Integer, Long> ends = new HashMap<>();
    UnroutedSearch.read(
        pipeline,
        stored -> stored.isOf(own) && isDropped(stored.record().source(), starts),
        (place, stored) -> {
          copied.add(placeOf(stored.record().source()));
          ends.merge(place.partition(), place.offset() + 1, Math::max);
        });
    SideTopic topic =
        KafkaJobTopics.forWriting(PreparedTables.prepare(pipeline, Redefinition.REFUSED, null))
            .sideTopic(SideTopicKind.DEAD_LETTERS);
    var matcher = new FieldMatcher(PipelineFields.matches(pipeline));
    try (SideTopicWriter writer = topic.newWriter()) {
      UnroutedSearch.read(
          pipeline,
          stored ->
              UnroutedRecords.includes(pipeline.name(), stored)
                  && stored.omitted() == Omitted.NOTHING,
          (place, stored) -> {
            KafkaRecord record = asOfThisTable(stored.record().source());
            if (isDropped(record, starts)
                && isAfterStart(record)
                && record.value() != null
                && matcher.matches(record)
                && copied.add(placeOf(record))) {
              writer.write(new SideRecord(record, REASON));
            }
          });
      writer.flush().forEach((partition, end) -> ends.merge(partition, end, Math::max));
    }
    if (!copied.isEmpty()) {
      new AdoptedDeadLetters(copied.size(), topic.name(), topic.id(), ends)
          .storeIn(Objects.requireNonNull(progress.rowsTable()));
    }
  }

  /** A new table gives a topic the epoch 0, however often it has been replaced. */
  private KafkaRecord asOfThisTable(KafkaRecord record) {
    return new KafkaRecord(
        record.topic(),
        record.partition(),
        record.offset(),
        record.epoch() - search.epochOf(record.topic()),
        record.timestamp(),
        record.key(),
        record.value(),
        record.memory(),
        record.headers());
  }

  private boolean isDropped(KafkaRecord record, Map<TopicPartition, Long> starts) {
    return pipeline.source().topics().contains(record.topic())
        && (record.epoch() < 0
            || record.offset()
                < starts.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L));
  }

  private boolean isAfterStart(KafkaRecord record) {
    Pipeline.Start start = pipeline.source().start();
    return start.instant() != null
        ? record.timestamp() >= start.instant().toEpochMilli()
        : record.offset()
            >= start
                .offsets()
                .getOrDefault(record.topic(), Map.of())
                .getOrDefault(record.partition(), 0L);
  }

  private static List<Object> placeOf(KafkaRecord record) {
    return List.of(record.topic(), record.epoch(), record.partition(), record.offset());
  }
}
