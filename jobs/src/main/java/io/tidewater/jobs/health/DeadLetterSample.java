package io.tidewater.jobs.health;

import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.UnroutedRecords;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/** The newest dead letters of one owner, as a {@link DeadLetterQuery} comes by them. */
final class DeadLetterSample {
  static final int MAX_REASONS = 1_000;

  private record Origin(String topic, int epoch, int partition, long offset) {}

  private final SideOwner owner;
  private final ReasonSummary summary;

  /** Replay has left nothing dead below this. It does not record which ones failed. */
  private final @Nullable TopicPosition replayed;

  private final Set<Origin> seen = new HashSet<>();
  private final Deque<String> reasons = new ArrayDeque<>();

  private DeadLetterSample(
      SideOwner owner, ReasonSummary summary, @Nullable TopicPosition replayed) {
    this.owner = owner;
    this.summary = summary;
    this.replayed = replayed;
  }

  static DeadLetterSample ofTable(PipelineProgress progress) {
    return new DeadLetterSample(
        OwnRecords.of(progress),
        ReasonSummary.ofNames(declaredNames(progress)),
        progress.ofReplay().counts().getOrDefault(Counts.DEAD, 0L) == 0
            ? progress.replay().topics().get(progress.pipeline().deadLetterTopic())
            : null);
  }

  static DeadLetterSample ofUnrouted(String pipeline) {
    String id = UnroutedRecords.ownerOf(pipeline);
    return new DeadLetterSample(
        (tables, topic) -> tables.contains(id), ReasonSummary.withoutNames(), null);
  }

  /** The offset below which the partition has nothing for it. */
  long startIn(TopicDescription topic, int partition) {
    return replayed != null && TopicIds.continues(replayed.id(), String.valueOf(topic.topicId()))
        ? replayed.offsets().getOrDefault(partition, 0L)
        : 0;
  }

  boolean owns(SideFormat.Stored stored) {
    return stored.isOf(owner);
  }

  /** A record that was written twice counts once. */
  void add(SideFormat.Stored stored) {
    KafkaRecord source = stored.record().source();
    if (seen.add(new Origin(source.topic(), source.epoch(), source.partition(), source.offset()))) {
      reasons.add(stored.record().reason());
      if (reasons.size() > MAX_REASONS) {
        reasons.remove();
      }
    }
  }

  long size() {
    return seen.size();
  }

  DeadLetterReasons reasons() {
    return DeadLetterReasons.of(
        reasons.stream().collect(Collectors.groupingBy(summary::summarize, Collectors.counting())));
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
