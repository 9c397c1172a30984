package io.tidewater.jobs.progress;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.rollup.Span;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.Disorder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline's jobs stand, from its tables alone, and as far as {@code main} shows.
 *
 * @param table null if it does not exist yet, as is the table that decoded rows go to
 */
public record PipelineProgress(
    Pipeline pipeline,
    @Nullable Table table,
    @Nullable Table rowsTable,
    Progress live,
    Progress repair,
    Progress replay,
    Progress backfill) {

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
  public static PipelineProgress read(Pipeline pipeline, Catalog catalog) {
    Table table = Catalogs.find(catalog, pipeline.target().table().name()).orElse(null);
    return of(
        pipeline,
        table,
        pipeline.target().isDerived()
            ? Catalogs.find(catalog, pipeline.target().rowsTable().name()).orElse(null)
            : table);
  }

  private static PipelineProgress of(
      Pipeline pipeline, @Nullable Table table, @Nullable Table rows) {
    JobsProgress jobs = JobsProgress.of(table, rows);
    return new PipelineProgress(
        pipeline, table, rows, jobs.live(), jobs.repair(), jobs.replay(), jobs.backfill());
  }

  /** The same, with the commits that are held back from {@code main}: where the jobs go on from. */
  public PipelineProgress staged() {
    return table == null || !Staging.isHolding(table)
        ? this
        : of(pipeline, Staging.view(table), rowsTable == null ? null : Staging.view(rowsTable));
  }

  /** The times of backfilled events whose windows a rollup has yet to recompute. */
  public Optional<Span> backfillAwaitingWindows() {
    return table == null
        ? Optional.empty()
        : BackfilledTimes.in(table, backfill).map(BackfilledTimes::pending);
  }

  /** The partition whose watermark is the table's, if any that is not idle has been seen. */
  public Optional<String> heldBackBy() {
    return Optional.ofNullable(live.notes().get(ProgressKeys.HELD_BACK_BY));
  }

  /** The partitions that hold nothing back, such as {@code orders-3}. */
  public List<String> idlePartitions() {
    String idle = live.notes().get(ProgressKeys.IDLE);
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
    Disorder disorder = Disorder.fromText(live.notes().getOrDefault(ProgressKeys.DISORDER, ""));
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

  /** The late events that await repair, in whichever topic the live job held them. */
  public long heldEvents() {
    String topic = live.notes().getOrDefault(ProgressKeys.HELD_IN, "");
    return topic.isEmpty() ? 0 : repairBacklogIn(topic);
  }

  public long repairBacklogIn(String topic) {
    return jobs().ofRepair(topic).backlog();
  }

  public long unreadRepairs() {
    return jobs().unreadRepairs(pipeline.late().topic());
  }

  public Optional<Instant> repairsWaitSince() {
    return Optional.ofNullable(repair.notes().get(ProgressKeys.WAITING_SINCE)).map(Instant::parse);
  }

  /** The part that needs no pipeline file. */
  public JobsProgress jobs() {
    return new JobsProgress(
        live,
        repair,
        replay,
        backfill,
        JobsProgress.hasErasures(rowsTable),
        AdoptedDeadLetters.in(rowsTable));
  }
}
