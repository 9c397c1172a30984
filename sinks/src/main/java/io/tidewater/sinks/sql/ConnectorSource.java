package io.tidewater.sinks.sql;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.changes.SnapshotScan;
import io.tidewater.sinks.changes.TableChangeSource;
import io.tidewater.sinks.changes.TableChangeSourceBuilder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** A table's changelog or, in a batch, its rows. */
final class ConnectorSource
    implements ScanTableSource, SupportsProjectionPushDown, SupportsSourceWatermark {
  private final DeclaredTable declared;
  private RowType produced;

  ConnectorSource(DeclaredTable declared, RowType produced) {
    this.declared = declared;
    this.produced = produced;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return declared.isBatch() ? ChangelogMode.insertOnly() : ChangelogMode.all();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    boolean isBounded = declared.options().get(TidewaterConnector.BOUNDED) || declared.isBatch();
    RowType type = produced;
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provided, StreamExecutionEnvironment environment) {
        return declared.withUsersJars(() -> read(type, provided, environment));
      }

      @Override
      public boolean isBounded() {
        return isBounded;
      }
    };
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType type) {
    produced =
        new RowType(
            Arrays.stream(fields).map(path -> declared.type().getFields().get(path[0])).toList());
  }

  /** The changelog always has the table's watermark. */
  @Override
  public void applySourceWatermark() {}

  @Override
  public DynamicTableSource copy() {
    return new ConnectorSource(declared, produced);
  }

  @Override
  public String asSummaryString() {
    return "Tidewater";
  }

  private DataStream<RowData> read(
      RowType type, ProviderContext provided, StreamExecutionEnvironment environment) {
    Map<String, String> catalog = declared.catalog();
    Table table;
    try (Catalogs.OpenCatalog open = Catalogs.open(catalog)) {
      table =
          Catalogs.find(open.catalog(), declared.name())
              .orElseThrow(
                  () -> declared.refusal("the catalog has no table " + declared.name() + "."));
    }
    // The planner may have relied on the key even if it reads none of its columns.
    List<String> names =
        Stream.concat(type.getFieldNames().stream(), declared.primaryKey().stream())
            .distinct()
            .toList();
    ReadableTable read = ReadableTable.of(declared.name(), table).select(names);
    requireWholeKey(read.columns());
    DataStream<RowData> rows;
    if (declared.isBatch()) {
      Snapshot snapshot = table.currentSnapshot();
      rows =
          SnapshotScan.of(
              environment, () -> catalog, read, snapshot == null ? null : snapshot.snapshotId());
      if (!declared.primaryKey().isEmpty()) {
        rows = UniqueKeyCheck.of(rows, read.withKey(declared.primaryKey()));
      }
    } else {
      rows = changes(names, provided, environment);
    }
    return SqlColumns.toSql(rows, read.columns(), type);
  }

  private DataStream<RowData> changes(
      List<String> names, ProviderContext provided, StreamExecutionEnvironment environment) {
    ReadableConfig options = declared.options();
    TableChangeSourceBuilder source =
        TableChangeSource.builder(declared.catalog(), declared.name())
            .columns(names.toArray(String[]::new));
    if (!declared.primaryKey().isEmpty()) {
      source.key(declared.primaryKey().toArray(String[]::new)).requireUniqueKey();
    }
    if (options.get(TidewaterConnector.BOUNDED)) {
      source.bounded();
    }
    options.getOptional(TidewaterConnector.POLL_INTERVAL).ifPresent(source::pollInterval);
    options
        .getOptional(TidewaterConnector.SCRATCH)
        .map(Path::of)
        .ifPresent(source::scratchDirectory);
    Optional<String> uid = provided.generateUid("changes");
    uid.ifPresent(source::uid);
    DataStream<RowData> rows = source.build().read(environment);
    if (uid.isEmpty()) {
      // A statement may scan a table twice. As for its other operators, Flink goes by their place.
      rows.getTransformation().getTransitivePredecessors().forEach(each -> each.setUid(null));
    }
    return rows;
  }

  /** Two keys of the table must not become one by losing digits. */
  private void requireWholeKey(Schema columns) {
    for (String name : declared.primaryKey()) {
      LogicalType given = declared.type().getTypeAt(declared.type().getFieldIndex(name));
      LogicalType whole = TypeMapping.toSql(columns.asStruct().fieldType(name), name);
      if (whole.is(LogicalTypeFamily.TIMESTAMP)
          && (!given.is(whole.getTypeRoot())
              || LogicalTypeChecks.getPrecision(given) < LogicalTypeChecks.getPrecision(whole))) {
        throw declared.refusal(
            "column %s is part of the PRIMARY KEY, so declare it as %s."
                .formatted(name, whole.asSummaryString()));
      }
    }
  }
}
