package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.progress.InputLag;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.view.ViewProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.metrics.MetricGroup;
import org.apache.iceberg.Table;

/**
 * Shows as metrics where a view stands, and how far each input is ahead of it. It looks from
 * outside, so the figures stay true while the job's own tasks are stuck.
 */
public record ViewWatch(Connections connections, String table, Duration checkpointInterval)
    implements BackgroundWork {
  /** Keeps nothing of the pipeline that is secret. */
  public ViewWatch(ViewPipeline view) {
    this(view.connections(), view.table().name(), view.checkpointInterval());
  }

  @Override
  public Duration interval() {
    return StreamWatch.intervalFor(checkpointInterval);
  }

  @Override
  public Rounds open(MetricGroup metrics) {
    WatchedTables tables = new WatchedTables(connections);
    return tables.rounds(new Look(metrics.addGroup("table", table), tables));
  }

  private static long millisSince(Instant then) {
    return Math.max(0, Duration.between(then, Instant.now()).toMillis());
  }

  private final class Look implements Runnable {
    private final MetricGroup metrics;
    private final WatchedTables tables;
    private final GaugeGroup ofProgress;
    private final PublishGauges ofPublishing;
    private final Map<String, GaugeGroup> ofInputs = new HashMap<>();
    private Progress.LastBatch lastBatch = Progress.NONE.batch();
    private Optional<Instant> lastCommit = Optional.empty();

    Look(MetricGroup metrics, WatchedTables tables) {
      this.metrics = metrics;
      this.tables = tables;
      this.ofProgress = gaugesIn(metrics, "progressAgeMillis");
      this.ofPublishing = new PublishGauges(metrics);
    }

    @Override
    public void run() {
      Table view = tables.refresh(table);
      if (view == null) {
        ofProgress.publish(Map.of());
        ofPublishing.clear();
        return;
      }
      JobsProgress jobs = JobsProgress.of(view, null);
      Optional<ViewProgress> progress = ViewProgress.of(jobs.live());
      // First, so that an input which cannot be read makes the progress old, and raises an alert.
      progress.ifPresent(reached -> reached.inputs().forEach(this::showLagBehind));
      if (!jobs.live().batch().id().equals(lastBatch.id())) {
        lastCommit = jobs.lastCommitIn(view);
        lastBatch = jobs.live().batch();
      }
      Map<String, Number> values = new HashMap<>();
      values.put("checkpointIntervalMillis", checkpointInterval.toMillis());
      values.put("viewGeneration", progress.map(ViewProgress::generation).orElse(0));
      values.put("viewStep", progress.map(ViewProgress::step).orElse(0L));
      lastCommit.ifPresent(time -> values.put("commitAgeMillis", millisSince(time)));
      Optional.ofNullable(jobs.live().watermark())
          .ifPresent(time -> values.put("watermarkLagMillis", millisSince(time)));
      ofProgress.publish(values);
      ofPublishing.show(Publication.of(view));
    }

    /** A view reads what is published, and not what its inputs have staged. */
    private void showLagBehind(String name, ViewProgress.Input reached) {
      Map<String, Number> values = new HashMap<>();
      Catalogs.find(tables.catalog(), name)
          .map(input -> InputLag.of(name, input, reached.snapshot()))
          .ifPresent(
              lag ->
                  values.put("viewLagMillis", lag.since().map(ViewWatch::millisSince).orElse(0L)));
      ofInputs
          .computeIfAbsent(
              name, unused -> gaugesIn(metrics.addGroup("input", name), "viewLagAgeMillis"))
          .publish(values);
    }

    private GaugeGroup gaugesIn(MetricGroup group, String ageName) {
      return new GaugeGroup(group, ageName, ViewWatch.this::interval, System::nanoTime);
    }
  }
}
