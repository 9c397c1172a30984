package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.ViewPipeline;
import java.time.Duration;
import org.apache.flink.metrics.MetricGroup;

/** What {@link TableWatch} shows, for a view's table. */
public record ViewTableWatch(Connections connections, String table, Duration interval)
    implements BackgroundWork {
  /** Keeps nothing of the pipeline that is secret. */
  public ViewTableWatch(ViewPipeline view) {
    this(
        view.connections(),
        view.table().name(),
        StreamWatch.intervalFor(view.checkpointInterval()).multipliedBy(TableWatch.STREAM_ROUNDS));
  }

  @Override
  public Rounds open(MetricGroup metrics) {
    WatchedTables tables = new WatchedTables(connections);
    HealthGauges gauges = new HealthGauges(metrics, tables, this::interval);
    return tables.rounds(() -> gauges.show(table, table));
  }
}
