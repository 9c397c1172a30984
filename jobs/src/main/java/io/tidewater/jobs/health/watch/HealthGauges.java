package io.tidewater.jobs.health.watch;

import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.TableHealth;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;

/** Shows how much upkeep tables need. It reads a table's manifests only if that has changed. */
final class HealthGauges {
  private final Map<String, GaugeGroup> readings = new HashMap<>();
  private final Map<String, Census> censuses = new HashMap<>();
  private final MetricGroup metrics;
  private final WatchedTables tables;
  private final Supplier<Duration> period;

  HealthGauges(MetricGroup metrics, WatchedTables tables, Supplier<Duration> period) {
    this.metrics = metrics;
    this.tables = tables;
    this.period = period;
  }

  /** Covers the tombstones too. One table that cannot be read does not hide those beside it. */
  void show(String table, String rowsTable) {
    String tombstones = table + TombstoneTable.SUFFIX;
    RuntimeException failure = null;
    for (String name : new LinkedHashSet<>(List.of(table, rowsTable, tombstones))) {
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
        metrics.addGroup("table", name), "healthAgeMillis", period, System::nanoTime);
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
}
