package io.tidewater.jobs;

import io.tidewater.jobs.ownership.OwnRecords;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.source.SideReadings;
import io.tidewater.sinks.progress.TopicPosition;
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
public record Completeness(Standing standing, Instant until) {

  /** What the tables alone show to be missing. If nothing, see {@link #needsRepairTopic}. */
  public Optional<String> obstacleInTable() {
    Instant watermark = standing.live().watermark();
    if (watermark == null || watermark.isBefore(until)) {
      return Optional.of(
          standing
                  .publication()
                  .filter(Publication::isHolding)
                  .map(held -> "new data is held back (see `tidewater publish`), and ")
                  .orElse("")
              + (watermark == null
                  ? "the table has no watermark yet"
                  : "the watermark is at " + watermark)
              + standing.heldBackBy().map(partition -> ", held back by " + partition).orElse(""));
    }
    return standing
        .repairsWaitSince()
        .filter(since -> since.isBefore(until))
        .map(since -> "a held event from " + since + " waits for its window to close")
        .or(
            () ->
                standing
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
        standing.pipeline().late().policy() == Pipeline.Late.Policy.HOLD
            || standing.live().counts().getOrDefault(Counts.HELD, 0L) > 0;
    // What the table notes of differing copies is lost if the job loses its state between two
    // commits.
    Pipeline.RollupBlock rollup = standing.pipeline().rollup();
    return (holds && standing.unreadRepairs() > 0)
        || (rollup != null && !rollup.spec().dedupeBy().isEmpty());
  }

  /** Whether events are unread in one topic of this name, while repair has read another. */
  public static boolean isRepairInAnotherTopic(Standing standing, String topic) {
    TopicPosition read = standing.repair().topics().get(topic);
    String written = standing.live().notes().get(Stored.sideTopicId(topic));
    return read != null
        && written != null
        && !TopicIds.continues(read.id(), written)
        && !TopicIds.continues(written, read.id())
        && standing.repairBacklogIn(topic) > 0;
  }

  /** What those events show to be missing. */
  public Optional<String> obstacleInRepairTopic(KafkaAccess kafka) throws IOException {
    Pipeline pipeline = standing.pipeline();
    String topic = pipeline.late().topic();
    Map<Integer, Span> unread = new HashMap<>();
    try (Topics topics = new Topics(kafka)) {
      TopicPosition read = standing.repair().topics().get(topic);
      String id = topics.id(topic);
      // The topic that repair was reading, or else the one that the events were held in.
      String former =
          read != null ? read.id() : standing.live().notes().get(Stored.sideTopicId(topic));
      if (former != null && !TopicIds.continues(former, id) && standing.unreadRepairs() > 0) {
        return Optional.of(
            "topic %s was made again, and `tidewater repair` has not taken all events that were held in it"
                .formatted(topic));
      }
      Map<Integer, Long> offsets =
          read != null && TopicIds.continues(read.id(), id) ? read.offsets() : Map.of();
      for (int partition = topics.partitions(topic) - 1; partition >= 0; partition--) {
        unread.put(partition, new Span(offsets.getOrDefault(partition, 0L), Long.MAX_VALUE));
      }
    }
    AtomicLong earlier = new AtomicLong();
    new SideReadings(
            kafka,
            topic,
            Formats.readOnly(pipeline, Objects.requireNonNull(standing.rowsTable())),
            OwnRecords.of(standing),
            false)
        .read(
            unread,
            found -> {
              if (Instant.ofEpochMilli(found.row().eventTime()).isBefore(until)
                  && LiveGate.isPassed(
                      found.row().source(), standing.live(), pipeline.source().topics())) {
                earlier.incrementAndGet();
              }
            });
    return earlier.get() == 0
        ? Optional.empty()
        : Optional.of("held events from before it await `tidewater repair` (" + earlier + ")");
  }
}
