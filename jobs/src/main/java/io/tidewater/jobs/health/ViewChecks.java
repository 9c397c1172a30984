package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.progress.InputLag;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.view.ViewLineage;
import io.tidewater.sinks.view.ViewProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.Table;

/** Measures a view's health, and decides on the warnings. */
public final class ViewChecks {
  private static final int PATIENT_CHECKPOINTS = 5;
  private static final Duration LEAST_PATIENCE = Duration.ofMinutes(5);
  private static final String RUN = "Start the view's job, or restart it if it is running.";

  private ViewChecks() {}

  /** Reads the manifests of the view's table. */
  public static List<HealthCheck> of(
      ViewPipeline view, Table table, List<InputLag> inputs, Instant now) {
    List<HealthCheck> checks =
        new ArrayList<>(List.of(lag(view, inputs, now), rebuild(view, table)));
    if (view.publish() != null || Staging.isHolding(table)) {
      checks.add(HealthChecks.ofPublishing(Publication.of(table), now));
    }
    checks.addAll(HealthChecks.of(view.table().name(), Staging.view(table), false));
    return checks;
  }

  private static HealthCheck lag(ViewPipeline view, List<InputLag> inputs, Instant now) {
    Duration lag =
        Duration.between(
            inputs.stream()
                .flatMap(input -> input.since().stream())
                .min(Comparator.naturalOrder())
                .orElse(now),
            now);
    Duration patience =
        Collections.max(
            List.of(LEAST_PATIENCE, view.checkpointInterval().multipliedBy(PATIENT_CHECKPOINTS)));
    return HealthCheck.of(
            "input_lag_ms", lag.toMillis(), lag.isZero() ? "none" : HealthCheck.span(lag))
        .warnIf(
            lag.compareTo(patience) > 0,
            "An input changed %s ago, and the view does not show that yet."
                .formatted(HealthCheck.span(lag)),
            "Check that the view's job is running. If it is, see whether it is being rebuilt, or raise its parallelism.");
  }

  private static HealthCheck rebuild(ViewPipeline view, Table table) {
    boolean isEdited = ViewLineage.isEdited(Staging.view(table));
    boolean isRedefined = ViewTableSetup.awaitsRebuild(view, table);
    boolean isDue = isEdited || isRedefined || ViewProgress.of(table).isEmpty();
    return HealthCheck.of("rebuild_due", isDue ? 1 : 0, isDue ? "due, or under way" : "none is due")
        .warnIf(
            isEdited,
            "Another engine has changed the view's rows, so they may differ from its query.",
            RUN)
        .warnIf(
            isRedefined && ViewDefinition.Next.in(table.properties()).isEmpty(),
            "The table holds the rows of another query than the file's.",
            RUN);
  }
}
