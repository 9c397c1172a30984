package io.tidewater.jobs.health;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.TableHealth;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;

/**
 * Shows as metrics how much upkeep a pipeline's tables need. That takes all their manifests, so it
 * has its own slow rounds, which never delay those of {@link StreamWatch}.
 */
public final class TableWatch implements BackgroundWork {
  private static final long serialVersionUID = 1L;
  private static final int STREAM_ROUNDS = 5;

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

  /** A tombstone table's snapshots stay for as long as its main table's, whatever their age. */
  private static Map<String, Number> valuesOf(String name, String tombstones, TableHealth health) {
    return Map.of(
        "dataFiles", health.files().all(),
        "smallFiles", health.files().small(),
        "smallFilesInPartition", health.files().mostSmall(),
        "deletedRows", health.deletedRows(),
        "deletedShare", health.deletedShare(),
        "equalityDeletes", health.equalityDeleteFiles(),
        "snapshots", health.snapshots(),
        "overdueSnapshots", name.equals(tombstones) ? 0 : health.overdueSnapshots(),
        "manifests", health.manifests(),
        "smallManifests", health.smallManifests());
  }

  private record Census(String metadataFile, TableHealth health) {}

  private final class Looks implements Rounds, WatchRota.Visitor {
    private final WatchedTables tables = new WatchedTables(connections);
    private final WatchRota rota =
        new WatchRota(scope, tables, interval, StreamWatch.PER_TABLE.multipliedBy(STREAM_ROUNDS));
    private final Map<String, GaugeGroup> readings = new HashMap<>();
    private final Map<String, Census> censuses = new HashMap<>();
    private final MetricGroup metrics;

    Looks(MetricGroup metrics) {
      this.metrics = metrics;
    }

    @Override
    public void next() {
      rota.round(this);
    }

    /** One table that cannot be read does not hide those beside it. */
    @Override
    public void visit(WatchedPipeline pipeline) {
      String tombstones = pipeline.table() + TombstoneTable.SUFFIX;
      RuntimeException failure = null;
      for (String name :
          new LinkedHashSet<>(List.of(pipeline.table(), pipeline.rowsTable(), tombstones))) {
        try {
          lookAt(name, tombstones);
        } catch (RuntimeException e) {
          tables.forget(name);
          failure = ExceptionUtils.firstOrSuppressed(e, failure);
        }
      }
      if (failure != null) {
        throw failure;
      }
    }

    @Override
    public void miss(WatchedPipeline pipeline) {
      visit(pipeline);
    }

    @Override
    public void close() {
      tables.close();
    }

    private void lookAt(String name, String tombstones) {
      Table table = tables.refresh(name);
      if (table == null && !readings.containsKey(name)) {
        return;
      }
      readings
          .computeIfAbsent(name, this::newReadings)
          .publish(table == null ? Map.of() : valuesOf(name, tombstones, healthOf(name, table)));
    }

    private GaugeGroup newReadings(String name) {
      return new GaugeGroup(
          metrics.addGroup("table", name), "healthAgeMillis", rota::period, System::nanoTime);
    }

    private TableHealth healthOf(String name, Table table) {
      String file = ((HasTableOperations) table).operations().current().metadataFileLocation();
      Census census = censuses.get(name);
      if (census == null || !census.metadataFile.equals(file)) {
        census = new Census(file, TableHealth.of(table));
        censuses.put(name, census);
      }
      return census.health;
    }
  }
}
