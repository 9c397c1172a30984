package io.tidewater.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.health.HealthChecks;
import io.tidewater.jobs.many.status.ConsistentSet;
import io.tidewater.jobs.many.status.TableReport;
import io.tidewater.jobs.many.status.TableWorkers;
import io.tidewater.jobs.many.status.TablesReport;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.streams.progress.Counts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * The status of all tables of a pipeline with many.
 *
 * @param kafka null if it was not asked for, as is the heartbeat
 */
public record TablesStatus(
    TablesReport report,
    List<RoutedStatus> tables,
    @Nullable TablesKafkaStatus kafka,
    @Nullable HealthCheck heartbeat) {
  /** Reads the tables' manifests, unless Kafka's part is null. */
  public static TablesStatus of(
      PipelineSettings pipeline,
      TablesReport report,
      @Nullable TablesKafkaStatus kafka,
      Catalog catalog)
      throws InterruptedException {
    Instant committed =
        kafka == null
            ? null
            : TableWorkers.map(report.tables(), TablesStatus::lastCommitOf).stream()
                .flatMap(Optional::stream)
                .max(Comparator.naturalOrder())
                .orElse(null);
    return new TablesStatus(
        report,
        TableWorkers.map(
            report.tables(), table -> RoutedStatus.of(table, kafka, catalog, committed)),
        kafka,
        kafka == null
            ? null
            : HealthChecks.ofHeartbeat(pipeline, kafka.heartbeat(), committed, Instant.now()));
  }

  /** When the live job last committed to the table, staged or not; empty if that cannot be told. */
  public static Optional<Instant> lastCommitOf(TableReport table) {
    try {
      return Optional.ofNullable(table.progress())
          .flatMap(progress -> progress.staged().lastCommit());
    } catch (RuntimeException reportedWithItsHealth) {
      return Optional.empty();
    }
  }

  public long warningCount() {
    return warnings().size();
  }

  /** One line of JSON. Fields may be added, but never renamed or removed. */
  public String json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.putArray("tables").addAll(tables.stream().map(RoutedStatus::json).toList());
    if (report.consistentSet() instanceof ConsistentSet.Found found) {
      ObjectNode set =
          json.putObject("consistent_set")
              .put("at", found.at().toString())
              .put("newest", found.isNewest());
      found.snapshots().forEach(set.putObject("snapshots")::put);
      found.leftOut().forEach(set.putArray("left_out")::add);
    } else if (report.consistentSet() instanceof ConsistentSet.None none) {
      json.putNull("consistent_set").put("no_consistent_set", none.reason());
    }
    ArrayNode refused = json.putArray("refused");
    for (TableRefusal refusal : report.refusals()) {
      ObjectNode entry =
          refused.addObject().put("name", refusal.name()).put("reason", refusal.reason());
      refusal.topics().forEach(entry.putArray("topics")::add);
    }
    unrouted()
        .ifPresentOrElse(
            letters ->
                json.putObject("unrouted_dead_letters")
                    .put("count", letters.count())
                    .put("exact", letters.isExact()),
            () -> json.putNull("unrouted_dead_letters"));
    ArrayNode warnings = json.putArray("warnings");
    for (StatusWarning each : warnings()) {
      warnings
          .addObject()
          .put("table", each.subject())
          .put("warning", each.problem())
          .put("remedy", each.warning().remedy());
    }
    return json.toString();
  }

  /** A line for each table, a few about the pipeline, and then the warnings. */
  public String text() {
    return TablesText.of(this);
  }

  Optional<TablesKafkaStatus.Unrouted> unrouted() {
    return Optional.ofNullable(kafka).map(TablesKafkaStatus::unrouted);
  }

  List<StatusWarning> warnings() {
    List<StatusWarning> warnings = new ArrayList<>();
    long read = tables.stream().mapToLong(table -> table.count(Counts.READ)).max().orElse(0);
    Stream.concat(
            Stream.ofNullable(heartbeat),
            unrouted().map(letters -> HealthChecks.ofUnrouted(letters.count(), read)).stream())
        .flatMap(check -> Stream.ofNullable(check.warning()))
        .forEach(warning -> warnings.add(new StatusWarning(null, warning)));
    tables.forEach(table -> warnings.addAll(table.ownWarnings()));
    for (TableRefusal refusal : report.refusals()) {
      warnings.add(
          new StatusWarning(
              refusal.name(),
              new HealthCheck.Warning(
                  "It gets no table. " + refusal.reason(),
                  "Change the pipeline file, and restart `tidewater run`.")));
    }
    return warnings;
  }
}
