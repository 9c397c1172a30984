package io.tidewater.cli.status;

import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.launch.UrlSecrets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A warning in the status of a pipeline with many tables.
 *
 * @param subject a table, or what stands for a refused one; null if it is about the whole pipeline
 */
record StatusWarning(@Nullable String subject, HealthCheck.Warning warning) {
  String problem() {
    return UrlSecrets.hide(warning.problem());
  }

  /** A line for each, and one for each remedy after those that share it. */
  static List<String> lines(List<StatusWarning> warnings) {
    Map<String, List<StatusWarning>> byRemedy = new LinkedHashMap<>();
    warnings.forEach(
        each ->
            byRemedy.computeIfAbsent(each.warning.remedy(), unused -> new ArrayList<>()).add(each));
    List<String> lines = new ArrayList<>();
    byRemedy.forEach(
        (remedy, sharing) -> {
          for (StatusWarning each : sharing) {
            String text = (each.subject == null ? "" : each.subject + ": ") + each.problem();
            lines.add(
                StatusText.line("Warning", text.replace("\n", "\n" + StatusText.line("", ""))));
          }
          lines.add(StatusText.line("", remedy));
        });
    return lines;
  }
}
