package io.tidewater.jobs.progress;

import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.ProgressKeys;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link PipelineProgress} that a task can work out, having only names and no
 * pipeline.
 */
public record JobsProgress(
    Progress live,
    Progress repair,
    Progress replay,
    Progress backfill,
    boolean hasErasures,
    AdoptedDeadLetters adopted) {

  /** Of a table that has seen no erasure. */
  public JobsProgress(Progress live, Progress repair, Progress replay, Progress backfill) {
    this(live, repair, replay, backfill, false, AdoptedDeadLetters.NONE);
  }

  /** A table that does not exist yet is null. */
  public static JobsProgress of(@Nullable Table table, @Nullable Table rowsTable) {
    return new JobsProgress(
        progress(table, ProgressKeys.LIVE),
        progress(table, ProgressKeys.REPAIR),
        progress(rowsTable, ProgressKeys.REPLAY),
        progress(rowsTable, ProgressKeys.BACKFILL),
        hasErasures(rowsTable),
        AdoptedDeadLetters.in(rowsTable));
  }

  /** See {@link PipelineProgress#lastCommit}. */
  public Optional<Instant> lastCommitIn(@Nullable Table table) {
    if (table == null || live.topics().isEmpty()) {
      return Optional.empty();
    }
    SnapshotLineage lineage = new SnapshotLineage(table);
    int first = lineage.firstThat(then -> then.batch().includes(live.batch()));
    return lineage.snapshots().stream().skip(first).findFirst().map(SnapshotLineage::timeOf);
  }

  /** The highest event time that the live job has read from these topics. */
  public Optional<Instant> newestEventIn(List<String> topics) {
    return newestEvent(live, topics);
  }

  /** The same for any progress of the live job. */
  public static Optional<Instant> newestEvent(Progress live, List<String> topics) {
    return topics.stream()
        .flatMap(
            topic -> Stream.ofNullable(live.marks().get(ProgressKeys.highestEventTimes(topic))))
        .flatMap(marks -> marks.values().stream())
        .max(Long::compare)
        .map(Instant::ofEpochMilli);
  }

  /** See {@link PipelineProgress#ofRepair}. */
  public PipelineProgress.SideJob ofRepair(String repairTopic) {
    return new PipelineProgress.SideJob(
        repair.counts(),
        unreadRepairs(repairTopic)
            + Long.parseLong(repair.notes().getOrDefault(ProgressKeys.WAITING, "0")));
  }

  /** See {@link PipelineProgress#ofReplay}. */
  public PipelineProgress.SideJob ofReplay(String deadLetterTopic) {
    TopicPosition topic = replay.topics().get(deadLetterTopic);
    String prefix = ProgressKeys.passPrefix(topic == null ? 0 : topic.epoch());
    Map<String, Long> counts = new TreeMap<>();
    replay
        .counts()
        .forEach(
            (name, count) -> {
              if (name.startsWith(prefix)) {
                counts.put(name.substring(prefix.length()), count);
              }
            });
    return new PipelineProgress.SideJob(
        counts,
        unread(
                deadLetterTopic,
                replay,
                sum(Counts.DEAD, live, repair, backfill) + adopted.count(),
                counts)
            + counts.getOrDefault(Counts.DEAD, 0L));
  }

  static boolean hasErasures(@Nullable Table rowsTable) {
    return rowsTable != null && ErasedSubjects.erasuresOf(rowsTable) > 0;
  }

  /** The late events in this topic that the repair job has not read. */
  public long unreadRepairs(String topic) {
    long written = sum(Counts.LATE, live) + sum(ProgressKeys.DIFFERING, live);
    if (replay.notes().containsKey(ProgressKeys.sideTopicId(topic))) {
      // A rollup's replay hands on all that it accepts, in each pass.
      written +=
          replay.counts().entrySet().stream()
              .filter(count -> count.getKey().endsWith("." + Counts.ACCEPTED))
              .mapToLong(Map.Entry::getValue)
              .sum();
    }
    return unread(topic, repair, written, repair.counts());
  }

  private long unread(String topic, Progress reader, long written, Map<String, Long> counts) {
    String id = null;
    Map<Integer, Long> ends = new HashMap<>();
    for (Progress job : List.of(live, repair, replay, backfill)) {
      String noted = job.notes().get(ProgressKeys.sideTopicId(topic));
      if (noted != null && (id == null || isSameTopic(id, noted))) {
        id = id == null || id.equals(TopicIds.NONE) ? noted : id;
        ProgressKeys.sideEndsIn(job, topic)
            .forEach((partition, end) -> ends.merge(partition, end, Math::max));
      }
    }
    if (adopted.topic().equals(topic) && (id == null || isSameTopic(id, adopted.topicId()))) {
      id = id == null ? adopted.topicId() : id;
      adopted.ends().forEach((partition, end) -> ends.merge(partition, end, Math::max));
    }
    TopicPosition read = reader.topics().get(topic);
    return (read != null && id != null && isSameTopic(read.id(), id)
            ? new SideBacklog(ends, read.offsets(), written, counts, hasErasures)
            : new SideBacklog(ends, Map.of(), written, Map.of(), hasErasures))
        .unread();
  }

  /** Either may have been noted before the topic had an id. */
  private static boolean isSameTopic(String one, String other) {
    return TopicIds.continues(one, other) || TopicIds.continues(other, one);
  }

  private static long sum(String count, Progress... jobs) {
    return Stream.of(jobs).mapToLong(job -> job.counts().getOrDefault(count, 0L)).sum();
  }

  private static Progress progress(@Nullable Table table, String job) {
    return table == null ? Progress.NONE : TableProgress.of(table, job);
  }
}
