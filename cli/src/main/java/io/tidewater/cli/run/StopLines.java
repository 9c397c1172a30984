package io.tidewater.cli.run;

import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.launch.UrlSecrets;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Tells the user when one table of many stops, and when it starts again. */
final class StopLines {
  private static final int MAX_NAMED = 20;

  private final Gauges gauges;
  private final Consumer<String> lines;
  private Map<String, String> shown = Map.of();

  StopLines(Gauges gauges, Consumer<String> lines) {
    this.gauges = gauges;
    this.lines = lines;
  }

  void showChanges() {
    Map<String, String> stopped = gauges.stoppedTables();
    for (String table : shown.keySet()) {
      if (!stopped.containsKey(table)) {
        lines.accept("Table %s has started again.".formatted(table));
      }
    }
    stopped.forEach(
        (table, reason) -> {
          if (!reason.equals(shown.get(table))) {
            lines.accept(
                "Table %s has stopped, and the others go on: %s"
                    .formatted(table, UrlSecrets.hide(reason)));
          }
        });
    shown = stopped;
  }

  /** Sentences for a run's last line; empty if no table is stopped. */
  Optional<String> summary() {
    Set<String> names = gauges.stoppedTables().keySet();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s stopped: %s%s. See `tidewater status`."
                .formatted(
                    Plurals.count(names.size(), "table has", "tables have"),
                    names.stream().limit(MAX_NAMED).collect(Collectors.joining(", ")),
                    names.size() > MAX_NAMED
                        ? ", and %d more".formatted(names.size() - MAX_NAMED)
                        : ""));
  }
}
