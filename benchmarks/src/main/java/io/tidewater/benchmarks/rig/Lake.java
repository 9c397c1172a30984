package io.tidewater.benchmarks.rig;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.Rows;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The Iceberg tables of one run, as Iceberg's own generic reader sees them. */
public final class Lake implements AutoCloseable {
  /** The time counts only the reader's part. */
  public record Scan(double seconds, int wrongRows, long bytes) {
    public Scan plus(Scan other) {
      return new Scan(seconds + other.seconds, wrongRows + other.wrongRows, bytes + other.bytes);
    }
  }

  private final Catalogs.OpenCatalog open;

  public Lake(Path folder) {
    open = Catalogs.open(Settings.catalog(folder));
  }

  public Table table(String name) {
    return open.catalog().loadTable(TableIdentifier.parse(name));
  }

  public Optional<Table> find(String name) {
    return Catalogs.find(open.catalog(), name);
  }

  public Table result() {
    return table(Settings.TABLE);
  }

  public Table ofShop(String shop) {
    return table(Settings.tableOf(shop));
  }

  /** Whether the shop's table exists and has had a commit of rows. */
  public boolean hasRows(String shop) {
    return Catalogs.find(open.catalog(), Settings.tableOf(shop))
        .map(Table::currentSnapshot)
        .filter(snapshot -> !snapshot.summary().getOrDefault("total-records", "0").equals("0"))
        .isPresent();
  }

  /** Makes a table for Iceberg's sink, which upserts if there is a key. */
  public Table create(String name, Schema columns, List<String> key, @Nullable String dayOf) {
    TableIdentifier id = TableIdentifier.parse(name);
    SupportsNamespaces namespaces = (SupportsNamespaces) open.catalog();
    if (!namespaces.namespaceExists(id.namespace())) {
      namespaces.createNamespace(id.namespace());
    }
    Schema schema =
        new Schema(
            columns.columns().stream()
                .map(column -> key.contains(column.name()) ? column.asRequired() : column)
                .toList(),
            key.stream()
                .map(column -> columns.findField(column).fieldId())
                .collect(Collectors.toSet()));
    PartitionSpec spec =
        dayOf == null
            ? PartitionSpec.unpartitioned()
            : PartitionSpec.builderFor(schema).day(dayOf).build();
    Map<String, String> properties =
        new HashMap<>(
            Map.of(
                "format-version",
                "3",
                "write.parquet.compression-codec",
                "zstd",
                "write.upsert.enabled",
                String.valueOf(!key.isEmpty()),
                "write.distribution-mode",
                key.isEmpty() ? "none" : "hash"));
    if (!key.isEmpty()) {
      // As Tidewater's tables have it.
      properties.put(
          TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + key.get(0), "false");
    }
    return open.catalog().createTable(id, schema, spec, properties);
  }

  /** A table with the result's columns and rows, written in one go by Iceberg's generic writer. */
  public Table freshCopy() throws IOException {
    Table copy = create("bench.fresh", result().schema(), List.of(), null);
    try (var rows = IcebergGenerics.read(result()).build()) {
      append(copy, result().properties(), rows);
    }
    return copy;
  }

  /** Adds one file, written with these settings, to an empty table. */
  public static void append(Table table, Map<String, String> settings, Iterable<Record> rows)
      throws IOException {
    DataWriter<Record> writer =
        Parquet.writeData(
                table.io().newOutputFile(table.locationProvider().newDataLocation("fresh.parquet")))
            .forTable(table)
            .setAll(settings)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      rows.forEach(writer::write);
    }
    table.newAppend().appendFile(writer.toDataFile()).commit();
  }

  /** The stream's last snapshot that changed rows, which leaves out any compaction after it. */
  public static Snapshot lastWrite(Table table) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(
            snapshot ->
                !snapshot.operation().equals(DataOperations.REPLACE)
                    && Stream.of("added-data-files", "added-delete-files", "deleted-data-files")
                        .anyMatch(snapshot.summary()::containsKey))
        .max(Comparator.comparingLong(Snapshot::sequenceNumber))
        .orElseThrow(() -> new IllegalStateException("Nothing was written to " + table.name()));
  }

  /** Scans the table of each shop. */
  public Scan scan(Map<String, Oracle> byShop) throws IOException {
    Scan all = new Scan(0, 0, 0);
    for (Map.Entry<String, Oracle> shop : byShop.entrySet()) {
      Table table = ofShop(shop.getKey());
      all = all.plus(scan(table, table.currentSnapshot(), shop.getValue()));
    }
    return all;
  }

  public static Scan scan(Table table, Snapshot snapshot, Oracle oracle) throws IOException {
    List<String> names = oracle.columns().columns().stream().map(Types.NestedField::name).toList();
    Rows found = new Rows();
    long checking = 0;
    long start = System.nanoTime();
    try (var rows =
        IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).select(names).build()) {
      for (Record row : rows) {
        long read = System.nanoTime();
        found.add(names.stream().map(row::getField).toList());
        checking += System.nanoTime() - read;
      }
    }
    return new Scan(
        (System.nanoTime() - start - checking) / 1e9,
        found.differenceFrom(oracle.rows()),
        Long.parseLong(snapshot.summary().getOrDefault("total-files-size", "0")));
  }

  @Override
  public void close() {
    open.close();
  }
}
