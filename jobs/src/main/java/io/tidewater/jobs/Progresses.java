package io.tidewater.jobs;

import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Standing} that a task can work out, having only names and no pipeline. */
public record Progresses(Progress live, Progress repair, Progress replay, Progress backfill) {

  /** A table that does not exist yet is null. */
  public static Progresses of(@Nullable Table table, @Nullable Table rowsTable) {
    return new Progresses(
        progress(table, Stored.LIVE),
        progress(table, Stored.REPAIR),
        progress(rowsTable, Stored.REPLAY),
        progress(rowsTable, Stored.BACKFILL));
  }

  /** See {@link Standing#lastCommit}. */
  public Optional<Instant> lastCommitIn(@Nullable Table table) {
    if (table == null || live.topics().isEmpty()) {
      return Optional.empty();
    }
    Lineage lineage = new Lineage(table);
    int first = lineage.firstThat(then -> then.batch().includes(live.batch()));
    return lineage.snapshots().stream().skip(first).findFirst().map(Lineage::timeOf);
  }

  /** The highest event time that the live job has read from these topics. */
  public Optional<Instant> newestEventIn(List<String> topics) {
    return newestEvent(live, topics);
  }

  /** The same for any progress of the live job. */
  public static Optional<Instant> newestEvent(Progress live, List<String> topics) {
    return topics.stream()
        .flatMap(topic -> Stream.ofNullable(live.marks().get(Stored.highestEventTimes(topic))))
        .flatMap(marks -> marks.values().stream())
        .max(Long::compare)
        .map(Instant::ofEpochMilli);
  }

  /** See {@link Standing#ofRepair}. */
  public Standing.SideJob ofRepair(String repairTopic) {
    return new Standing.SideJob(
        repair.counts(),
        unread(repairTopic, repair)
            + Long.parseLong(repair.notes().getOrDefault(Stored.WAITING, "0")));
  }

  /** See {@link Standing#ofReplay}. */
  public Standing.SideJob ofReplay(String deadLetterTopic) {
    TopicPosition topic = replay.topics().get(deadLetterTopic);
    String prefix = Stored.passPrefix(topic == null ? 0 : topic.epoch());
    Map<String, Long> counts = new TreeMap<>();
    replay
        .counts()
        .forEach(
            (name, count) -> {
              if (name.startsWith(prefix)) {
                counts.put(name.substring(prefix.length()), count);
              }
            });
    return new Standing.SideJob(
        counts, unread(deadLetterTopic, replay) + counts.getOrDefault(Counts.DEAD, 0L));
  }

  long unread(String topic, Progress reader) {
    List<Progress> writers = List.of(live, repair, replay, backfill);
    TopicPosition read = reader.topics().get(topic);
    String id =
        writers.stream()
            .map(job -> job.notes().get(Stored.sideTopicId(topic)))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse("");
    Map<Integer, Long> ends = new HashMap<>();
    writers.stream()
        .flatMap(job -> Stream.ofNullable(job.marks().get(Stored.sideEnds(id))))
        .forEach(marks -> marks.forEach((partition, end) -> ends.merge(partition, end, Math::max)));
    Map<Integer, Long> offsets = read != null && read.id().equals(id) ? read.offsets() : Map.of();
    return ends.entrySet().stream()
        .mapToLong(end -> Math.max(0, end.getValue() - offsets.getOrDefault(end.getKey(), 0L)))
        .sum();
  }

  private static Progress progress(@Nullable Table table, String job) {
    return table == null ? Progress.NONE : TableProgress.of(table, job);
  }
}
