package io.tidewater.cli.status;

import static io.tidewater.cli.status.StatusText.line;

import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.launch.UrlSecrets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The signs for people. */
public final class HealthText {
  private HealthText() {}

  /** A line for each table and each subject, and then the warnings with their remedies. */
  public static String of(List<HealthCheck> signs) {
    Map<String, List<String>> byLabel = new LinkedHashMap<>();
    for (HealthCheck sign : signs) {
      byLabel.computeIfAbsent(label(sign), label -> new ArrayList<>()).add(sign.text());
    }
    List<String> lines = new ArrayList<>();
    byLabel.forEach((label, texts) -> lines.add(label + String.join("; ", texts)));
    for (HealthCheck sign : signs) {
      HealthCheck.Warning warning = sign.warning();
      if (warning != null) {
        String table = sign.table() == null ? "" : sign.table() + ": ";
        lines.add(line("Warning", table + UrlSecrets.hide(warning.problem())));
        lines.add(line("", warning.remedy()));
      }
    }
    return String.join("\n", lines);
  }

  private static String label(HealthCheck sign) {
    return switch (sign.name()) {
      case "commit_age_ms" -> line("Committed", "");
      case "publish_held_ms" -> line("Held", "");
      case "consumer_lag", "watermark_lag_ms" -> line("Lag", "");
      case "repair_backlog", "dead_letter_backlog" -> line("Backlog", "");
      case "retention_offsets_left", "retention_ms_left" -> line("Retention", "");
      default -> line("Files", sign.table() + ": ");
    };
  }
}
