package io.tidewater.cli.status;

import static io.tidewater.cli.status.StatusText.line;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.health.DeadLetterReasons;
import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.health.HealthChecks;
import io.tidewater.jobs.health.LastHeartbeat;
import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The part of the status that needs Kafka or the manifests, for people and for programs. */
public record HealthStatus(List<HealthCheck> checks, KafkaStatus kafka) {

  /** Reads the manifests of the pipeline's tables. */
  public static HealthStatus of(PipelineProgress progress, KafkaStatus kafka, Catalog catalog) {
    // Staged data has been read all the same.
    return of(
        progress,
        kafka,
        catalog,
        HealthChecks.ofStream(progress.staged(), kafka.lag(), kafka.heartbeat(), Instant.now()));
  }

  /** For one table of many, whose job last committed to any of them at that time. */
  static HealthStatus ofRouted(
      PipelineProgress progress,
      KafkaStatus kafka,
      Catalog catalog,
      @Nullable Instant jobCommitted) {
    return of(
        progress,
        kafka,
        catalog,
        HealthChecks.ofRoutedStream(
            progress.staged(), kafka.lag(), kafka.heartbeat(), jobCommitted, Instant.now()));
  }

  private static HealthStatus of(
      PipelineProgress progress, KafkaStatus kafka, Catalog catalog, List<HealthCheck> ofStream) {
    List<HealthCheck> checks = new ArrayList<>(ofStream);
    Publication.of(progress)
        .ifPresent(
            publication -> checks.add(HealthChecks.ofPublishing(publication, Instant.now())));
    checks.addAll(HealthChecks.ofTables(progress.staged(), catalog));
    return new HealthStatus(checks, kafka);
  }

  public long warnings() {
    return checks.stream().filter(check -> check.warning() != null).count();
  }

  /** Whether Kafka gave everything that a warning can depend on. */
  public boolean isComplete() {
    return kafka.lag() != null && kafka.heartbeat() != null;
  }

  /** A line for each subject and table, the reasons of dead letters, and then the warnings. */
  public String text() {
    Map<String, List<String>> byLabel = new LinkedHashMap<>();
    for (HealthCheck check : checks) {
      byLabel.computeIfAbsent(label(check), label -> new ArrayList<>()).add(check.text());
    }
    List<String> lines = new ArrayList<>();
    byLabel.forEach((label, texts) -> lines.add(label + String.join("; ", texts)));
    addReasons(lines);
    for (HealthCheck check : checks) {
      HealthCheck.Warning warning = check.warning();
      if (warning != null) {
        String table = check.table() == null ? "" : check.table() + ": ";
        lines.add(line("Warning", table + UrlSecrets.hide(warning.problem())));
        lines.add(line("", warning.remedy()));
      }
    }
    return String.join("\n", lines);
  }

  void put(ObjectNode json) {
    LastHeartbeat heartbeat = kafka.heartbeat();
    if (heartbeat == null) {
      json.putNull("heartbeat");
    } else {
      json.putObject("heartbeat")
          .put("at", Objects.toString(heartbeat.at(), null))
          .put("catch_up", heartbeat.isCatchUp());
    }
    DeadLetterReasons reasons = kafka.reasons();
    if (reasons == null) {
      json.putNull("dead_letters");
    } else {
      ArrayNode commonest =
          json.putObject("dead_letters").put("sampled", reasons.sampled()).putArray("reasons");
      for (DeadLetterReasons.Reason reason : reasons.commonest()) {
        commonest.addObject().put("reason", reason.text()).put("count", reason.count());
      }
    }
    ArrayNode signs = json.putArray("signs");
    checks.forEach(check -> putCheck(check, signs.addObject()));
  }

  private void addReasons(List<String> lines) {
    DeadLetterReasons reasons = kafka.reasons();
    if (reasons != null && reasons.sampled() > 0) {
      lines.add(
          line(
              "Reasons",
              "in a sample of %s:".formatted(Plurals.count(reasons.sampled(), "dead letter"))));
      for (DeadLetterReasons.Reason reason : reasons.commonest()) {
        lines.add(line("", String.format(Locale.ROOT, "%,5d  %s", reason.count(), reason.text())));
      }
    }
  }

  private static void putCheck(HealthCheck check, ObjectNode json) {
    json.put("name", check.name()).put("table", check.table());
    Number value = check.value();
    if (value instanceof Double share) {
      json.put("value", share);
    } else {
      json.put("value", value == null ? null : Long.valueOf(value.longValue()));
    }
    HealthCheck.Warning warning = check.warning();
    json.put("warning", warning == null ? null : UrlSecrets.hide(warning.problem()));
    json.put("remedy", warning == null ? null : warning.remedy());
  }

  private static String label(HealthCheck check) {
    return switch (check.name()) {
      case "commit_age_ms" -> line("Committed", "");
      case "heartbeat_age_ms" -> line("Heartbeat", "");
      case "publish_held_ms" -> line("Staged", "");
      case "consumer_lag", "watermark_lag_ms", "input_lag_ms" -> line("Lag", "");
      case "rebuild_due" -> line("Rebuild", "");
      case "repair_backlog", "dead_letter_backlog" -> line("Backlog", "");
      case "retention_offsets_left", "retention_ms_left" -> line("Retention", "");
      default -> line("Files", check.table() + ": ");
    };
  }
}
