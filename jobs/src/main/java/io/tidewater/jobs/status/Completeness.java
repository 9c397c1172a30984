package io.tidewater.jobs.status;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.AggregatedColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.sidetopics.CommittedOffsetGate;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Whether a table is complete up to an instant: past the watermark, with nothing earlier to repair.
 */
public record Completeness(PipelineProgress progress, Instant until) {

  /** What the tables alone show to be missing. If nothing, see {@link #needsRepairTopic}. */
  public Optional<String> obstacleInTable() {
    Instant watermark = progress.live().watermark();
    if (watermark == null || watermark.isBefore(until)) {
      return Optional.of(
          Publication.of(progress)
                  .filter(Publication::isHolding)
                  .map(held -> "new data is staged (see `tidewater publish`), and ")
                  .orElse("")
              + (watermark == null
                  ? "the table has no watermark yet"
                  : "the watermark is at " + watermark)
              + progress.heldBackBy().map(partition -> ", held back by " + partition).orElse(""));
    }
    return progress
        .repairsWaitSince()
        .filter(since -> since.isBefore(until))
        .map(since -> "a late event from " + since + " waits for its window to close")
        .or(
            () ->
                progress
                    .backfillAwaitingWindows()
                    .map(span -> Instant.EPOCH.plus(span.start(), ChronoUnit.MICROS))
                    .filter(from -> from.isBefore(until))
                    .map(
                        from ->
                            "backfilled events from "
                                + from
                                + " on await their windows: the backfill must finish, the windows close, and `tidewater repair` run"));
  }

  /** Whether the repair job has yet to read events that may be missing from the table. */
  public boolean needsRepairTopic() {
    boolean holds =
        progress.pipeline().late().policy() == Pipeline.Late.Policy.HOLD
            || progress.live().counts().getOrDefault(Counts.HELD, 0L) > 0;
    // What the table notes of differing copies is lost if the job loses its state between two
    // commits.
    AggregatedColumns aggregated = progress.pipeline().target().kind().aggregatedColumns();
    return (holds && progress.unreadRepairs() > 0) || !aggregated.dedupeBy().isEmpty();
  }

  /** Whether events are unread in one topic of this name, while repair has read another. */
  public static boolean isRepairInAnotherTopic(JobsProgress progress, String topic) {
    TopicPosition read = progress.repair().topics().get(topic);
    String written = progress.live().notes().get(ProgressKeys.sideTopicId(topic));
    return read != null
        && written != null
        && !TopicIds.continues(read.id(), written)
        && !TopicIds.continues(written, read.id())
        && progress.ofRepair(topic).backlog() > 0;
  }

  /** What those events show to be missing. */
  public Optional<String> obstacleInRepairTopic(KafkaAccess kafka) throws IOException {
    Pipeline pipeline = progress.pipeline();
    String topic = pipeline.late().topic();
    Map<Integer, Span> unread = new HashMap<>();
    try (Topics topics = new Topics(kafka)) {
      TopicPosition read = progress.repair().topics().get(topic);
      String id = topics.id(topic);
      // The topic that repair was reading, or else the one that the events were held in.
      String former =
          read != null ? read.id() : progress.live().notes().get(ProgressKeys.sideTopicId(topic));
      if (former != null && !TopicIds.continues(former, id) && progress.unreadRepairs() > 0) {
        return Optional.of(
            "topic %s was recreated, and `tidewater repair` has not applied all of its late events"
                .formatted(topic));
      }
      Map<Integer, Long> offsets =
          read != null && TopicIds.continues(read.id(), id) ? read.offsets() : Map.of();
      for (int partition = topics.partitions(topic) - 1; partition >= 0; partition--) {
        unread.put(partition, new Span(offsets.getOrDefault(partition, 0L), Long.MAX_VALUE));
      }
    }
    AtomicLong earlier = new AtomicLong();
    new SideTopicScan(
            kafka,
            topic,
            PipelineFormats.readOnly(pipeline, Objects.requireNonNull(progress.rowsTable())),
            OwnRecords.of(progress),
            false)
        .read(
            unread,
            found -> {
              if (Instant.ofEpochMilli(found.row().eventTime()).isBefore(until)
                  && CommittedOffsetGate.isPassed(
                      found.row().source(), progress.live(), pipeline.source().topics())) {
                earlier.incrementAndGet();
              }
            });
    return earlier.get() == 0
        ? Optional.empty()
        : Optional.of("late events from before it await `tidewater repair` (" + earlier + ")");
  }
}
