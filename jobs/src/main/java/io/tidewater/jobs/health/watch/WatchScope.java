package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.health.HealthChecks;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.metrics.MetricGroup;

/** The tables that a watch looks at. */
interface WatchScope extends Serializable {
  /** The names of the tables that may be the pipeline's. */
  Set<String> candidates(WatchedTables tables);

  /** Empty if the candidate is not, or is no longer, the pipeline's. */
  Optional<WatchedPipeline> identify(String name, WatchedTables tables);

  /** The groups in which a table's stream has its gauges. */
  List<MetricGroup> groupsOf(String table, MetricGroup metrics);

  /** A pipeline's only table, whether it exists or not. */
  record Lone(WatchedPipeline pipeline) implements WatchScope {
    static Lone of(Pipeline pipeline) {
      return new Lone(WatchedPipeline.of(pipeline, Duration.ZERO));
    }

    @Override
    public Set<String> candidates(WatchedTables tables) {
      return Set.of(pipeline.table());
    }

    @Override
    public Optional<WatchedPipeline> identify(String name, WatchedTables tables) {
      return Optional.of(pipeline);
    }

    /** A label changes a metric's name, and the names without one are promised to last. */
    @Override
    public List<MetricGroup> groupsOf(String table, MetricGroup metrics) {
      return List.of(metrics, metrics.addGroup("table", table));
    }
  }

  /** Those of a pipeline's many tables that exist. */
  final class Routed implements WatchScope {
    private static final long serialVersionUID = 1L;

    private final TableSet set;
    private final Map<TableRoute, WatchedPipeline> pipelines = new HashMap<>();

    Routed(TableSet set) {
      this.set = set;
    }

    @Override
    public Set<String> candidates(WatchedTables tables) {
      return TableInventory.candidates(set, tables.catalog());
    }

    @Override
    public Optional<WatchedPipeline> identify(String name, WatchedTables tables) {
      return Optional.ofNullable(tables.refresh(name))
          .flatMap(table -> TableInventory.identify(set, tables.catalog(), name, table))
          .filter(route -> !route.topics().isEmpty())
          .map(route -> pipelines.computeIfAbsent(route, this::pipelineOf));
    }

    @Override
    public List<MetricGroup> groupsOf(String table, MetricGroup metrics) {
      return List.of(metrics.addGroup("table", table));
    }

    private WatchedPipeline pipelineOf(TableRoute route) {
      Pipeline pipeline = set.fileOf(route).pipeline();
      return WatchedPipeline.of(pipeline, HealthChecks.commitDelayOf(pipeline));
    }
  }
}
