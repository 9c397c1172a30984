package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.TableHealth;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.PutOffCommits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Measures a pipeline's health, and decides on the warnings. */
public final class HealthChecks {
  private HealthChecks() {}

  /**
   * The checks of the stream. Reads nothing.
   *
   * @param kafka null if it is not known, as is the heartbeat
   */
  public static List<HealthCheck> ofStream(
      PipelineProgress progress,
      @Nullable ConsumerLag kafka,
      @Nullable LastHeartbeat heartbeat,
      Instant now) {
    return ofStream(
        progress,
        new StreamChecks(kafka, progress.pipeline().checkpointInterval(), now),
        heartbeat,
        progress.lastCommit().orElse(null));
  }

  /**
   * The same, for one table of many.
   *
   * @param jobCommitted when the live job last committed to any of them
   */
  public static List<HealthCheck> ofRoutedStream(
      PipelineProgress progress,
      @Nullable ConsumerLag kafka,
      @Nullable LastHeartbeat heartbeat,
      @Nullable Instant jobCommitted,
      Instant now) {
    Pipeline pipeline = progress.pipeline();
    return ofStream(
        progress,
        new StreamChecks(kafka, pipeline.checkpointInterval(), commitDelayOf(pipeline), now),
        heartbeat,
        jobCommitted);
  }

  /** Whether the live job of a pipeline with many tables is alive. */
  public static HealthCheck ofHeartbeat(
      PipelineSettings pipeline,
      @Nullable LastHeartbeat heartbeat,
      @Nullable Instant committed,
      Instant now) {
    return new StreamChecks(null, pipeline.checkpointInterval(), now)
        .heartbeatAge(heartbeat, committed);
  }

  /** The dead letters that belong to no table, among this many records. */
  public static HealthCheck ofUnrouted(long letters, long read) {
    return HealthCheck.of("unrouted_dead_letters", letters, Plurals.count(letters, "dead letter"))
        .warnIf(
            StreamChecks.isLarge(letters, read),
            Plurals.count(letters, "dead letter belongs", "dead letters belong") + " to no table.",
            "See them with `tidewater peek PIPELINE dead`. If they are valid, give them an entry with a fixed table.name. If not, fix their producer.");
  }

  /** For one table of many. Only one that takes a part of its topics' records puts commits off. */
  public static Duration commitDelayOf(Pipeline routed) {
    return routed.target().matches().isEmpty()
        ? Duration.ZERO
        : PutOffCommits.longest(routed.checkpointInterval());
  }

  private static List<HealthCheck> ofStream(
      PipelineProgress progress,
      StreamChecks checks,
      @Nullable LastHeartbeat heartbeat,
      @Nullable Instant jobCommitted) {
    Pipeline pipeline = progress.pipeline();
    Map<String, Long> counts = progress.live().counts();
    long read = counts.getOrDefault(Counts.READ, 0L);

    return List.of(
        checks.commitAge(progress.lastCommit().orElse(null)),
        checks.heartbeatAge(heartbeat, jobCommitted),
        checks.consumerLag(),
        checks.watermarkLag(
            progress.live().watermark(),
            progress.newestEvent().orElse(null),
            pipeline.eventTime().outOfOrderness().plus(pipeline.eventTime().idleAfter())),
        StreamChecks.repairBacklog(
            progress.ofRepair().backlog(),
            read,
            pipeline.target().isAggregated() || counts.getOrDefault(Counts.HELD, 0L) > 0),
        StreamChecks.deadLetterBacklog(progress.ofReplay().backlog(), read),
        checks.retentionOffsets(),
        checks.retentionTime());
  }

  /** How long data has been staged. */
  public static HealthCheck ofPublishing(Publication publication, Instant now) {
    Duration held = Duration.between(Objects.requireNonNullElse(publication.heldSince(), now), now);
    return HealthCheck.of(
            "publish_held_ms",
            held.toMillis(),
            publication.isHolding() ? "for " + HealthCheck.span(held) : "nothing")
        .warnIf(
            publication.isBlocked(),
            "New data is staged, not published: " + publication.reason().orElse("") + ".",
            "Review it with `tidewater publish`. Then publish it with --force, or fix the cause and use --discard.");
  }

  /** The checks of those of the pipeline's tables that exist. Reads their manifests. */
  public static List<HealthCheck> ofTables(PipelineProgress progress, Catalog catalog) {
    String name = progress.pipeline().target().table().name();
    List<HealthCheck> checks = new ArrayList<>(of(name, progress.table(), false));
    if (progress.pipeline().target().isDerived()) {
      checks.addAll(
          of(progress.pipeline().target().rowsTable().name(), progress.rowsTable(), false));
    }
    String tombstones = name + TombstoneTable.SUFFIX;
    if (progress.table() != null) {
      Catalogs.find(catalog, tombstones)
          .ifPresent(table -> checks.addAll(of(tombstones, table, true)));
    }
    return checks;
  }

  static List<HealthCheck> of(String name, @Nullable Table table, boolean isTombstones) {
    try {
      return table == null ? List.of() : TableChecks.of(name, TableHealth.of(table), isTombstones);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(HealthChecks.class)
          .warn("Could not read the manifests of {}", name, e);
      return TableChecks.unreadable(name, e);
    }
  }
}
