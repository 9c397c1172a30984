package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.watermarks.Disorder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline's three jobs stand, from its tables alone.
 *
 * @param table null if it does not exist yet, as is the table that decoded rows go to
 */
public record Standing(
    Pipeline pipeline,
    @Nullable Table table,
    @Nullable Table rowsTable,
    Progress live,
    Progress repair,
    Progress replay) {

  /**
   * The work of the repair job or the replay job.
   *
   * @param backlog the records of its topic that are not yet in the table; one that was written to
   *     the topic twice counts twice
   */
  public record SideJob(Map<String, Long> counts, long backlog) {}

  /** The median, the 99th percentile and the maximum of how far events arrive out of order. */
  public record Spread(Duration p50, Duration p99, Duration max) {}

  /** Loads the tables. */
  public static Standing read(Pipeline pipeline, Catalog catalog) {
    Table table = load(catalog, pipeline.table().name());
    Table rows = pipeline.rollup() == null ? table : load(catalog, TableSetup.rowsTable(pipeline));
    return new Standing(
        pipeline,
        table,
        rows,
        progress(table, Stored.LIVE),
        progress(table, Stored.REPAIR),
        progress(rows, Stored.REPLAY));
  }

  /** The partition whose watermark is the table's, if any that is not idle has been seen. */
  public Optional<String> heldBackBy() {
    return Optional.ofNullable(live.notes().get(Stored.HELD_BACK_BY));
  }

  /** The partitions that hold nothing back, such as {@code orders-3}. */
  public List<String> idlePartitions() {
    String idle = live.notes().get(Stored.IDLE);
    return idle == null ? List.of() : List.of(idle.split(",", -1));
  }

  /**
   * When the live job last committed, or later if that snapshot has expired. Upkeep does not count.
   */
  public Optional<Instant> lastCommit() {
    if (table == null || live.topics().isEmpty()) {
      return Optional.empty();
    }
    Lineage lineage = new Lineage(table);
    int first = lineage.firstThat(then -> then.batch().includes(live.batch()));
    return lineage.snapshots().stream().skip(first).findFirst().map(Lineage::timeOf);
  }

  /** The highest event time that the live job has read. */
  public Optional<Instant> newestEvent() {
    return pipeline.source().topics().stream()
        .flatMap(topic -> Stream.ofNullable(live.marks().get(Stored.highestEventTimes(topic))))
        .flatMap(marks -> marks.values().stream())
        .max(Long::compare)
        .map(Instant::ofEpochMilli);
  }

  /** Over all events so far. */
  public Spread disorder() {
    Disorder disorder = Disorder.fromText(live.notes().getOrDefault(Stored.DISORDER, ""));
    return new Spread(disorder.percentile(0.5), disorder.percentile(0.99), disorder.max());
  }

  /** Its backlog includes the events that wait for their window to close. */
  public SideJob ofRepair() {
    return new SideJob(
        repair.counts(),
        unreadRepairs() + Long.parseLong(repair.notes().getOrDefault(Stored.WAITING, "0")));
  }

  /** The counts are of its latest pass. Its backlog includes the records that are still dead. */
  public SideJob ofReplay() {
    TopicPosition topic = replay.topics().get(pipeline.deadLetterTopic());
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
    return new SideJob(
        counts, unread(pipeline.deadLetterTopic(), replay) + counts.getOrDefault(Counts.DEAD, 0L));
  }

  long unreadRepairs() {
    return unread(pipeline.late().topic(), repair);
  }

  Optional<Instant> repairsWaitSince() {
    return Optional.ofNullable(repair.notes().get(Stored.WAITING_SINCE)).map(Instant::parse);
  }

  private long unread(String topic, Progress reader) {
    List<Progress> writers = List.of(live, repair, replay);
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

  static @Nullable Table load(Catalog catalog, String name) {
    try {
      return catalog.loadTable(TableIdentifier.parse(name));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return null;
    }
  }
}
