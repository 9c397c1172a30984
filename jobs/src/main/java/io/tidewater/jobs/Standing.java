package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.watermarks.Disorder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    Progresses jobs = Progresses.of(table, rows);
    return new Standing(pipeline, table, rows, jobs.live(), jobs.repair(), jobs.replay());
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
    return jobs().lastCommitIn(table);
  }

  /** The highest event time that the live job has read. */
  public Optional<Instant> newestEvent() {
    return jobs().newestEventIn(pipeline.source().topics());
  }

  /** Over all events so far. */
  public Spread disorder() {
    Disorder disorder = Disorder.fromText(live.notes().getOrDefault(Stored.DISORDER, ""));
    return new Spread(disorder.percentile(0.5), disorder.percentile(0.99), disorder.max());
  }

  /** Its backlog includes the events that wait for their window to close. */
  public SideJob ofRepair() {
    return jobs().ofRepair(pipeline.late().topic());
  }

  /** The counts are of its latest pass. Its backlog includes the records that are still dead. */
  public SideJob ofReplay() {
    return jobs().ofReplay(pipeline.deadLetterTopic());
  }

  long repairBacklogIn(String topic) {
    return jobs().ofRepair(topic).backlog();
  }

  long unreadRepairs() {
    return jobs().unread(pipeline.late().topic(), repair);
  }

  Optional<Instant> repairsWaitSince() {
    return Optional.ofNullable(repair.notes().get(Stored.WAITING_SINCE)).map(Instant::parse);
  }

  private Progresses jobs() {
    return new Progresses(live, repair, replay);
  }

  static @Nullable Table load(Catalog catalog, String name) {
    try {
      return catalog.loadTable(TableIdentifier.parse(name));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return null;
    }
  }
}
