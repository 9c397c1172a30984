package io.tidewater.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.many.status.Stoppage;
import io.tidewater.jobs.many.status.TableReport;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.status.Losses;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * The status of one table of many.
 *
 * @param health null if it was not asked for, or the table has no progress to go by
 * @param json the object of a pipeline with one table, with its state and its stops
 */
public record RoutedStatus(TableReport report, @Nullable HealthStatus health, ObjectNode json) {
  /**
   * A failure makes the table unreadable, and is not thrown. Without Kafka's part, no health is
   * measured.
   */
  public static RoutedStatus of(
      TableReport report,
      @Nullable TablesKafkaStatus kafka,
      Catalog catalog,
      @Nullable Instant jobCommitted) {
    PipelineProgress progress = report.progress();
    if (progress == null) {
      return new RoutedStatus(
          report,
          null,
          withState(report, JsonNodeFactory.instance.objectNode().put("table", report.name())));
    }
    try {
      HealthStatus health =
          kafka == null
              ? null
              : HealthStatus.ofRouted(progress, kafka.of(report.name()), catalog, jobCommitted);
      return new RoutedStatus(
          report, health, withState(report, StatusJson.objectOf(progress, health)));
    } catch (RuntimeException e) {
      return of(report.unreadable(e), kafka, catalog, jobCommitted);
    }
  }

  /** The text of a pipeline with one table, and then what its state calls for. */
  public String text() {
    PipelineProgress progress = report.progress();
    List<String> lines = new ArrayList<>();
    lines.add(
        progress != null
            ? StatusText.of(progress)
            : StatusText.line(
                "Table",
                report.name()
                    + (report.state() == TableReport.State.WAITING ? " (not created yet)" : "")));
    if (health != null) {
      lines.add(health.text());
    }
    lines.addAll(
        StatusWarning.lines(
            report.warnings().stream().map(warning -> new StatusWarning(null, warning)).toList()));
    return String.join("\n", lines);
  }

  /** The number of warnings in {@link #text}. */
  public long warningCount() {
    return report.warnings().size() + (health == null ? 0 : health.warnings());
  }

  /**
   * For the status of all tables, which gives the heartbeat once, and counts a loss as a warning.
   */
  List<StatusWarning> ownWarnings() {
    List<StatusWarning> warnings = new ArrayList<>();
    report.warnings().forEach(warning -> warnings.add(new StatusWarning(report.name(), warning)));
    for (HealthCheck check : health == null ? List.<HealthCheck>of() : health.checks()) {
      if (check.warning() != null && !check.name().equals("heartbeat_age_ms")) {
        warnings.add(
            new StatusWarning(
                Objects.requireNonNullElse(check.table(), report.name()), check.warning()));
      }
    }
    Optional.ofNullable(report.progress())
        .map(Losses::new)
        .filter(losses -> !losses.areAccepted())
        .ifPresent(
            losses ->
                warnings.add(
                    new StatusWarning(
                        report.name(),
                        new HealthCheck.Warning(
                            "The table lacks records: %s.".formatted(LossStatus.summary(losses)),
                            "Send them again if you can. Then `tidewater status PIPELINE --table NAME --accept-losses` lets `wait` pass."))));
    return warnings;
  }

  String state() {
    return json.get("state").asText();
  }

  /** One of the live job's counts. */
  long count(String name) {
    return json.path("counts").path(name).asLong();
  }

  private static ObjectNode withState(TableReport report, ObjectNode json) {
    json.put("state", report.state().name().toLowerCase(Locale.ROOT));
    if (report.error() != null) {
      json.put("error", report.error());
    }
    ArrayNode stops = json.putArray("stops");
    for (Stoppage stop : report.stops()) {
      stops
          .addObject()
          .put("job", stop.jobName())
          .put("since", Objects.toString(stop.since(), null))
          .put("retried", stop.isRetried())
          .put("reason", stop.reason())
          .put("remedy", stop.warning().remedy());
    }
    return json;
  }
}
