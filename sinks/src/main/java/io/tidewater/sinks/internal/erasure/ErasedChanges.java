package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Turns a subject's change in a history into a delete of its key, at the same time and version. A
 * history has no tombstones: this row is what ends the interval before it, and keeps older versions
 * of the change out. It may still hold a subject, in its key for one, and must then not be stored.
 */
public final class ErasedChanges {
  private final int kindId;
  private final Set<Integer> kept;

  private ErasedChanges(Table table, SinkLayout layout, int kindId) {
    this.kindId = kindId;
    this.kept = new HashSet<>(MetadataColumns.metadataFieldIds());
    layout.identity().columns().forEach(column -> kept.add(column.fieldId()));
    // The row stays in its file's partition.
    table.spec().fields().forEach(field -> kept.add(field.sourceId()));
  }

  /** Null unless the layout is that of a history's changes. */
  public static @Nullable ErasedChanges of(Table table, SinkLayout layout) {
    NestedField kind = layout.rows().asStruct().field(HistorySettings.CHANGE);
    return kind == null || !layout.key().contains(HistorySettings.CHANGED_AT)
        ? null
        : new ErasedChanges(table, layout, kind.fieldId());
  }

  /** The kind of delete that a change of this kind becomes. What could be overtaken still can. */
  public static String kindAfter(@Nullable Object kind) {
    return HistorySettings.SNAPSHOT.equals(kind) || HistorySettings.TOMBSTONE.equals(kind)
        ? HistorySettings.TOMBSTONE
        : HistorySettings.DELETE;
  }

  /** For the sink's rows of these columns. */
  public UnaryOperator<RowData> ofRows(Schema schema) {
    int kind = schema.columns().indexOf(schema.findField(kindId));
    Function<RowData, GenericRowData> copier = copier(schema, this::keeps);
    return row -> {
      GenericRowData delete = copier.apply(row);
      String before = row.isNullAt(kind) ? null : row.getString(kind).toString();
      delete.setField(kind, StringData.fromString(kindAfter(before)));
      return delete;
    };
  }

  /** Changes Iceberg's generic records of these columns in place. */
  public Consumer<Record> ofRecords(Schema schema) {
    List<NestedField> columns = schema.columns();
    return record -> {
      for (int i = 0; i < columns.size(); i++) {
        if (columns.get(i).fieldId() == kindId) {
          record.set(i, kindAfter(record.get(i)));
        } else if (!keeps(columns.get(i))) {
          record.set(i, null);
        }
      }
    };
  }

  /** Copies the wanted columns of a row, and leaves the others null. */
  static Function<RowData, GenericRowData> copier(Schema schema, Predicate<NestedField> wanted) {
    RowType type = RowTypes.rowType(schema);
    RowData.FieldGetter[] getters = new RowData.FieldGetter[type.getFieldCount()];
    for (int i = 0; i < getters.length; i++) {
      getters[i] =
          wanted.test(schema.columns().get(i))
              ? RowData.createFieldGetter(type.getTypeAt(i).copy(true), i)
              : row -> null;
    }
    return row -> {
      GenericRowData copy = new GenericRowData(row.getRowKind(), getters.length);
      for (int i = 0; i < getters.length; i++) {
        copy.setField(i, getters[i].getFieldOrNull(row));
      }
      return copy;
    };
  }

  private boolean keeps(NestedField column) {
    return column.isRequired() || kept.contains(column.fieldId());
  }
}
