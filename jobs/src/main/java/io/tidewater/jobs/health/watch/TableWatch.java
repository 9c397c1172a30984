package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableSet;
import java.time.Duration;
import org.apache.flink.metrics.MetricGroup;

/**
 * Shows as metrics how much upkeep a pipeline's tables need. That takes all their manifests, so it
 * has its own slow rounds, which never delay those of {@link StreamWatch}.
 */
public final class TableWatch implements BackgroundWork {
  private static final long serialVersionUID = 1L;
  static final int STREAM_ROUNDS = 5;

  private final Connections connections;
  private final WatchScope scope;
  private final Duration interval;

  /** Keeps nothing of the pipeline that is secret. */
  public TableWatch(Pipeline pipeline) {
    this(pipeline, WatchScope.Lone.of(pipeline));
  }

  /** For each table of many, including those that appear later. */
  public TableWatch(TableSet set) {
    this(set.common(), new WatchScope.Routed(set));
  }

  private TableWatch(PipelineSettings pipeline, WatchScope scope) {
    this.connections = pipeline.connections();
    this.scope = scope;
    this.interval =
        StreamWatch.intervalFor(pipeline.checkpointInterval()).multipliedBy(STREAM_ROUNDS);
  }

  @Override
  public Duration interval() {
    return interval;
  }

  @Override
  public Rounds open(MetricGroup metrics) {
    return new Looks(metrics);
  }

  private final class Looks implements Rounds, WatchRota.Visitor {
    private final WatchedTables tables = new WatchedTables(connections);
    private final WatchRota rota =
        new WatchRota(scope, tables, interval, StreamWatch.PER_TABLE.multipliedBy(STREAM_ROUNDS));
    private final HealthGauges gauges;

    Looks(MetricGroup metrics) {
      this.gauges = new HealthGauges(metrics, tables, rota::period);
    }

    @Override
    public void next() {
      rota.round(this);
    }

    @Override
    public void visit(WatchedPipeline pipeline) {
      gauges.show(pipeline.table(), pipeline.rowsTable());
    }

    @Override
    public void miss(WatchedPipeline pipeline) {
      visit(pipeline);
    }

    @Override
    public void close() {
      tables.close();
    }
  }
}
