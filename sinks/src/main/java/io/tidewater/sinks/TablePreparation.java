package io.tidewater.sinks;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.schema.ColumnMatcher;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.retry.Retry;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Fits a sink's settings to its table. */
final class TablePreparation {

  private static final String FORGET = "forget-missing-tombstones";
  private static final int MAX_TRIES = 10;

  private TablePreparation() {}

  /** The rows' columns, in their order, with the table's field ids and nullability. */
  static Schema rows(Table table, @Nullable Schema columns) {
    if (TableUtil.formatVersion(table) < 2) {
      throw new IllegalArgumentException(
          "Table " + table.name() + " has format version 1; upgrade it to 2 or 3");
    }
    Schema wanted = columns == null ? VersionsColumn.without(table.schema()) : columns;
    return ColumnMatcher.of(
        wanted,
        columns == null ? wanted : TableColumns.of(table, wanted).known(),
        TypeUtil::isPromotionAllowed);
  }

  static void checkKeyAndOrder(SinkLayout layout) {
    if (!layout.isKeyed()) {
      return;
    }
    if (VersionsColumn.in(layout.rows()) != null) {
      throw new IllegalArgumentException(
          "Only the sink writes the binary column %s of a keyed table. Leave it out of the rows or, if it is your own, rename it in the table."
              .formatted(VersionsColumn.NAME));
    }
    for (NestedField column : layout.identity().columns()) {
      if (!column.type().isPrimitiveType()) {
        throw new IllegalArgumentException(
            "Column %s is a %s, which cannot be part of the %s"
                .formatted(
                    column.name(),
                    column.type(),
                    layout.key().contains(column.name()) ? "key" : "order"));
      }
    }
  }

  /** The tombstone table, which is created if it is missing. */
  static Table ensureTombstones(Catalog catalog, Table main, SinkLayout layout) {
    TableIdentifier name = Tombstones.tableFor(TableIdentifier.parse(layout.tableName()));

    Table table =
        Catalogs.find(catalog, name).orElseGet(() -> createTombstones(catalog, name, main, layout));
    addLaterColumns(table, layout);
    Tombstones.schemaIn(table, layout);
    return table;
  }

  private static Table createTombstones(
      Catalog catalog, TableIdentifier name, Table main, SinkLayout layout) {
    requireNothingForgotten(main, name);
    try {
      return catalog
          .buildTable(name, Tombstones.newSchema(layout))
          .withProperty(
              TableProperties.FORMAT_VERSION, Integer.toString(TableUtil.formatVersion(main)))
          .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
          .create();
    } catch (AlreadyExistsException createdMeanwhile) {
      return catalog.loadTable(name);
    }
  }

  /** A tombstone table may be older than the rule on sources, or than partial updates. */
  private static void addLaterColumns(Table tombstones, SinkLayout layout) {
    List<String> names = new ArrayList<>(List.of(Tombstones.ERASED));
    SinkLayout.Guard guard = layout.guard();
    if (guard != null) {
      names.addAll(guard.rule().columns());
    }
    Retry.onConflict(MAX_TRIES)
        .recovering(conflict -> tombstones.refresh())
        .run(() -> addMissing(names, tombstones, layout));
  }

  private static void addMissing(List<String> names, Table tombstones, SinkLayout layout) {
    List<NestedField> lacking =
        Tombstones.newSchema(layout).columns().stream()
            .filter(
                column ->
                    names.contains(column.name())
                        && tombstones.schema().asStruct().field(column.name()) == null)
            .toList();
    if (!lacking.isEmpty()) {
      UpdateSchema update = tombstones.updateSchema();
      lacking.forEach(column -> update.addColumn(null, column.name(), column.type()));
      update.commit();
    }
  }

  private static void requireNothingForgotten(Table main, TableIdentifier missing) {
    if (!StoredProgress.read(main, SinkTables.refresh(main)).tombstones().equals(SnapshotMark.EMPTY)
        && !Boolean.parseBoolean(main.properties().get(FORGET))) {
      throw new TableConflictException(
          "Table %s is missing, and older updates could bring deleted rows back. If the table was renamed or moved, do the same to its table of delete markers. To do without them, set the table property %s to true."
              .formatted(missing, FORGET));
    }
  }
}
