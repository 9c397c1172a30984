package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.sql.SqlColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Shows Iceberg's tables to Flink's planner. A namespace is a database, with its dots. */
final class InputCatalog extends GenericInMemoryCatalog {
  static final String NAME = "iceberg";

  /** No Iceberg table has a name that begins with a dot. */
  static final String RESULT = ".result";

  private final Function<String, Optional<ReadableTable>> tables;
  private final QueryEnds ends;
  private final boolean isBatch;
  private final Map<String, Optional<ReadableTable>> asked = new TreeMap<>();
  private final Map<String, PartScan> parts = new HashMap<>();
  private RowType result = new RowType(List.of());
  private org.apache.iceberg.@Nullable Schema stored;

  InputCatalog(
      String namespace,
      Function<String, Optional<ReadableTable>> tables,
      QueryEnds ends,
      boolean isBatch) {
    super(NAME, namespace);
    this.tables = tables;
    this.ends = ends;
    this.isBatch = isBatch;
  }

  /** The tables that the planner has asked for, by name. */
  List<ReadableTable> inputs() {
    return asked.values().stream().flatMap(Optional::stream).toList();
  }

  /** Returns the quoted name of a new table that has these rows. */
  String addPart(RowType type, DataStream<RowData> changes) {
    String name = ".part" + parts.size();
    parts.put(name, new PartScan(type, changes));
    return ObjectIdentifier.of(NAME, getDefaultDatabase(), name).asSerializableString();
  }

  void setStored(org.apache.iceberg.Schema columns) {
    this.stored = columns;
  }

  void setResult(RowType type) {
    this.result = type;
  }

  /** For a plan that is loaded from JSON, whose sink Flink does not ask the catalog for. */
  Module asModule() {
    return new Module() {
      @Override
      public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(new Ends());
      }
    };
  }

  @Override
  public boolean databaseExists(String name) {
    return true;
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return path.getObjectName().equals(RESULT)
        || parts.containsKey(path.getObjectName())
        || find(path).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    Schema.Builder schema = Schema.newBuilder();
    PartScan part = parts.get(path.getObjectName());
    if (part != null) {
      schema.fromRowDataType(DataTypes.of(part.type()));
    } else if (path.getObjectName().equals(RESULT)) {
      result
          .getFields()
          .forEach(
              field -> schema.column(field.getName(), DataTypes.of(field.getType().copy(true))));
    } else {
      ReadableTable table = find(path).orElseThrow(() -> new TableNotExistException(NAME, path));
      schema.fromRowDataType(DataTypes.of(SqlColumns.toSql(table.columns())));
      if (hasPrimaryKey(table) && !isBatch) {
        schema.primaryKey(table.key());
      }
    }
    return CatalogTable.newBuilder().schema(schema.build()).options(Map.of()).build();
  }

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath path) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new Ends());
  }

  private Optional<ReadableTable> find(ObjectPath path) {
    return asked.computeIfAbsent(path.getFullName(), tables);
  }

  /** SQL's keys have no nulls. Any other key is still verified, and helps to derive the view's. */
  private static boolean hasPrimaryKey(ReadableTable table) {
    return !table.key().isEmpty()
        && table.key().stream()
            .allMatch(name -> table.columns().asStruct().field(name).isRequired());
  }

  private final class Ends implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      PartScan part = parts.get(context.getObjectIdentifier().getObjectName());
      return part != null
          ? part
          : new InputScan(
              find(context.getObjectIdentifier().toObjectPath()).orElseThrow(), ends, isBatch);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      return new QuerySink(
          result, stored == null ? SqlColumns.fromSql(result) : stored, ends, isBatch);
    }

    @Override
    public String factoryIdentifier() {
      return NAME;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
      return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
      return Set.of();
    }
  }
}
