package io.tidewater.sinks;

import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.TableColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Fits a sink's settings to its table. */
public final class TablePreparation {

  private static final String FORGET = "forget-missing-tombstones";
  private static final int MAX_TRIES = 10;

  private TablePreparation() {}

  /** The rows' columns, in their order, with the table's field ids and nullability. */
  static Schema rows(Table table, @Nullable Schema columns) {
    if (TableUtil.formatVersion(table) < 2) {
      throw new IllegalArgumentException(
          "Table " + table.name() + " has format version 1; upgrade it to 2 or 3");
    }
    Schema wanted = columns == null ? table.schema() : columns;
    return rows(
        wanted,
        columns == null ? wanted : TableColumns.of(table, wanted).known(),
        TypeUtil::isPromotionAllowed);
  }

  public static Schema rows(
      Schema wanted, Schema table, BiPredicate<Type, Type.PrimitiveType> fits) {
    return new Schema(
        fitStruct(wanted.asStruct(), table.asStruct(), "", fits).asStructType().fields());
  }

  static void checkKeyAndOrder(SinkLayout layout) {
    if (!layout.isKeyed()) {
      return;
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

    boolean exists = catalog.tableExists(name);
    if (!exists) {
      requireNothingForgotten(main, name);
    }
    Table table;
    try {
      table =
          exists
              ? catalog.loadTable(name)
              : catalog
                  .buildTable(name, Tombstones.newSchema(layout))
                  .withProperty(
                      TableProperties.FORMAT_VERSION,
                      Integer.toString(TableUtil.formatVersion(main)))
                  .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                  .create();
    } catch (AlreadyExistsException createdMeanwhile) {
      table = catalog.loadTable(name);
    }
    addSourceColumns(table, layout);
    Tombstones.schemaIn(table, layout);
    return table;
  }

  /** A tombstone table may be older than the rule on sources. */
  private static void addSourceColumns(Table tombstones, SinkLayout layout) {
    SinkLayout.Guard guard = layout.guard();
    if (guard == null) {
      return;
    }
    for (int tries = 1; ; tries++) {
      List<NestedField> lacking =
          Tombstones.newSchema(layout).columns().stream()
              .filter(
                  column ->
                      guard.rule().columns().contains(column.name())
                          && tombstones.schema().asStruct().field(column.name()) == null)
              .toList();
      if (lacking.isEmpty()) {
        return;
      }
      UpdateSchema update = tombstones.updateSchema();
      lacking.forEach(column -> update.addColumn(null, column.name(), column.type()));
      try {
        update.commit();
        return;
      } catch (CommitFailedException changedMeanwhile) {
        if (tries == MAX_TRIES) {
          throw changedMeanwhile;
        }
        tombstones.refresh();
      }
    }
  }

  private static void requireNothingForgotten(Table main, TableIdentifier missing) {
    if (!StoredProgress.read(main, SinkTables.refresh(main)).tombstones().equals(SnapshotMark.EMPTY)
        && !Boolean.parseBoolean(main.properties().get(FORGET))) {
      throw new TableConflictException(
          "Table %s is missing, and older updates could bring deleted rows back. If the table was renamed or moved, do the same to its tombstones. To do without them, set the table property %s to true."
              .formatted(missing, FORGET));
    }
  }

  private static Type fit(
      Type given, Type stored, String path, BiPredicate<Type, Type.PrimitiveType> fits) {
    if (given.isStructType() && stored.isStructType()) {
      return fitStruct(given.asStructType(), stored.asStructType(), path + ".", fits);
    }
    if (given.isListType() && stored.isListType()) {
      Types.ListType list = stored.asListType();
      Type element =
          fit(given.asListType().elementType(), list.elementType(), path + ".element", fits);
      return RowTypes.listLike(list, element);
    }
    if (given.isMapType() && stored.isMapType()) {
      Types.MapType map = stored.asMapType();
      return RowTypes.mapLike(
          map,
          fit(given.asMapType().keyType(), map.keyType(), path + ".key", fits),
          fit(given.asMapType().valueType(), map.valueType(), path + ".value", fits));
    }
    if (!stored.isPrimitiveType() || !fits.test(given, stored.asPrimitiveType())) {
      throw new IllegalArgumentException(
          "Column %s is a %s in the rows, but a %s in the table".formatted(path, given, stored));
    }
    return given;
  }

  private static Type fitStruct(
      Types.StructType given,
      Types.StructType stored,
      String prefix,
      BiPredicate<Type, Type.PrimitiveType> fits) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : given.fields()) {
      NestedField match = stored.field(field.name());
      if (match == null) {
        throw new IllegalArgumentException("The table has no column " + prefix + field.name());
      }
      Type type = fit(field.type(), match.type(), prefix + field.name(), fits);
      fields.add(RowTypes.field(match, match.name(), type));
    }
    for (NestedField field : stored.fields()) {
      if (field.isRequired() && field.writeDefault() == null && given.field(field.name()) == null) {
        throw new IllegalArgumentException(
            "The table requires column " + prefix + field.name() + ", which the rows do not have");
      }
    }
    return Types.StructType.of(fields);
  }
}
