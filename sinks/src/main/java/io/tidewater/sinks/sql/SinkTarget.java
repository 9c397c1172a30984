package io.tidewater.sinks.sql;

import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.TableCreation;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.model.KeyProperties;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.view.ViewColumns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The table that a statement inserts into, with the key and the order that its declaration gives
 * or, failing that, the table.
 */
record SinkTarget(DeclaredTable declared, List<String> key, List<String> orderBy) {
  private static final List<String> BY_ARRIVAL = List.of(ReadableTable.SQL_VERSION);

  /**
   * Such a table has one writer, whose versions only rise, so nothing needs an old delete marker.
   */
  private static final Duration BRIEFLY = Duration.ofHours(1);

  /** Changes nothing, and refuses a declaration that does not fit the table. */
  static SinkTarget of(DeclaredTable declared) {
    List<String> key = declared.primaryKey();
    List<String> order =
        declared.options().getOptional(TidewaterConnector.ORDER_BY).stream()
            .flatMap(names -> Arrays.stream(names.split(",", -1)))
            .map(String::strip)
            .toList();
    boolean canOrderByArrival = true;
    try (Catalogs.OpenCatalog open = Catalogs.open(declared.catalog())) {
      Table table = Catalogs.find(open.catalog(), declared.name()).orElse(null);
      if (table != null) {
        requireNoOtherOwner(table, declared);
        List<String> recorded = ReadableTable.of(declared.name(), table).key();
        key =
            agreed(
                "key",
                key.size() == recorded.size() && key.containsAll(recorded) ? recorded : key,
                recorded,
                declared);
        order =
            agreed(
                "order", order, KeyProperties.columnsIn(table, KeyProperties.ORDER_BY), declared);
        canOrderByArrival =
            table.schema().findType(ReadableTable.SQL_VERSION) instanceof Types.LongType;
      }
    }
    if (!key.isEmpty() && order.isEmpty() && !canOrderByArrival) {
      throw declared.refusal(
          "nothing says which row of a key is the newest. Set 'order-by' or, to keep each key's last change, add an optional long column %s to %s."
              .formatted(ReadableTable.SQL_VERSION, declared.name()));
    }
    SinkTarget target =
        new SinkTarget(declared, key, !key.isEmpty() && order.isEmpty() ? BY_ARRIVAL : order);
    target.check();
    return target;
  }

  /** Whether each key's last change wins, under a version that the connector gives it. */
  boolean isByArrival() {
    return orderBy.equals(BY_ARRIVAL);
  }

  /** Creates the table if it is missing, and records its key. */
  TableSinkBuilder prepare() {
    Map<String, String> recorded =
        key.isEmpty()
            ? Map.of()
            : Map.of(
                KeyProperties.KEY,
                KeyProperties.encode(key),
                KeyProperties.ORDER_BY,
                KeyProperties.encode(orderBy));
    try (Catalogs.OpenCatalog open = Catalogs.open(declared.catalog())) {
      Table table =
          Catalogs.find(open.catalog(), declared.name())
              .orElseGet(() -> create(open.catalog(), recorded));
      Schema columns = declaredIn(table.schema());
      var unused = ValuesFromSql.of(declared.type(), columns);
      TableSinkBuilder sink = builder(isByArrival() ? withVersion(columns) : columns);
      if (!key.isEmpty() && !table.properties().containsKey(KeyProperties.KEY)) {
        var unusedOnceChecked = sink.build();
        UpdateProperties update = table.updateProperties();
        recorded.forEach(update::set);
        update.commit();
      }
      return sink;
    }
  }

  /** Those of the columns that the statement declares. */
  Schema declaredIn(Schema columns) {
    return new Schema(
        columns.columns().stream()
            .filter(column -> declared.type().getFieldIndex(column.name()) >= 0)
            .toList());
  }

  private TableSinkBuilder builder(Schema columns) {
    ReadableConfig options = declared.options();
    TableSinkBuilder sink =
        TableSink.builder(declared.catalog(), declared.name())
            .columns(columns)
            .key(key.toArray(String[]::new))
            .orderBy(orderBy.toArray(String[]::new))
            .progressName(options.get(TidewaterConnector.PROGRESS_NAME));
    options.getOptional(TidewaterConnector.SECRET).ifPresent(sink::secret);
    options.getOptional(TidewaterConnector.SCRATCH).map(Path::of).ifPresent(sink::indexDirectory);
    return isByArrival() ? sink.tombstoneRetention(BRIEFLY) : sink;
  }

  private void check() {
    if (key.isEmpty() && !orderBy.isEmpty()) {
      throw declared.refusal("'order-by' needs a PRIMARY KEY.");
    }
    List<String> names = declared.type().getFieldNames();
    for (String name :
        Stream.concat(key.stream(), isByArrival() ? Stream.empty() : orderBy.stream()).toList()) {
      if (!names.contains(name)) {
        throw declared.refusal(
            "it does not declare column %s, which is part of the key or the order."
                .formatted(name));
      }
      if (declared
          .type()
          .getTypeAt(names.indexOf(name))
          .isAnyOf(LogicalTypeFamily.CONSTRUCTED, LogicalTypeFamily.EXTENSION)) {
        throw declared.refusal(
            "column %s has parts, so it cannot be in the key or the order.".formatted(name));
      }
    }
    for (String name : names) {
      if (name.equals(ReadableTable.SQL_VERSION) || name.startsWith(ReadableTable.OF_VIEW)) {
        throw declared.refusal("only Tidewater writes a column %s. Leave it out.".formatted(name));
      }
    }
    if (isByArrival()
        && !declared.options().get(TidewaterConnector.PROGRESS_NAME).equals(TableProgress.LIVE)) {
      throw declared.refusal(
          "the changes of two jobs have no order without 'order-by'. Remove 'progress-name'.");
    }
  }

  private Table create(Catalog catalog, Map<String, String> recorded) {
    Schema columns =
        new Schema(
            SqlColumns.fromSql(declared.type()).columns().stream()
                .map(column -> key.contains(column.name()) ? column.asRequired() : column)
                .toList());
    Map<String, String> properties = new HashMap<>(recorded);
    properties.put(
        TableProperties.FORMAT_VERSION,
        String.valueOf(TableCreation.formatFor(columns.asStruct())));
    return new TableCreation(
            isByArrival() ? withVersion(columns) : columns,
            PartitionSpec.unpartitioned(),
            SortOrder.unsorted(),
            properties)
        .createOrLoad(catalog, TableIdentifier.parse(declared.name()));
  }

  private static Schema withVersion(Schema columns) {
    return TypeUtil.join(
        columns,
        new Schema(
            NestedField.optional(
                columns.highestFieldId() + 1, ReadableTable.SQL_VERSION, Types.LongType.get())));
  }

  private static List<String> agreed(
      String what, List<String> given, List<String> recorded, DeclaredTable declared) {
    if (!given.isEmpty() && !recorded.isEmpty() && !given.equals(recorded)) {
      throw declared.refusal(
          "its %s is %s, but that of %s is %s.".formatted(what, given, declared.name(), recorded));
    }
    return given.isEmpty() ? recorded : given;
  }

  /** Its job keeps offsets in it, and orders its rows by more than it records. */
  private static void requireNoOtherOwner(Table table, DeclaredTable declared) {
    Progress progress = TableProgress.of(table, TableProgress.LIVE);
    if (!progress.topics().isEmpty()
        || !progress.notes().isEmpty()
        || table.properties().keySet().stream()
            .anyMatch(name -> name.matches("tidewater\\.(history|rollup|partial|file\\..*)"))
        || table.schema().findField(ViewColumns.KEY) != null) {
      throw declared.refusal(
          "a pipeline or a TableStream writes %s. Insert into another table."
              .formatted(declared.name()));
    }
  }
}
