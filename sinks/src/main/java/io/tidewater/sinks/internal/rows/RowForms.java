package io.tidewater.sinks.internal.rows;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.schema.EvolvedColumns;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** The forms of a sink's rows, by the id of the table's schema. For use by one thread. */
public final class RowForms {
  /** Stands for the columns that the sink was built with. Any other value is a schema's id. */
  public static final int DECLARED_SCHEMA = -1;

  private final SinkLayout layout;
  private final RowForm declared;
  private final Map<Integer, RowForm> evolved = new HashMap<>();
  private final Map<Integer, RowForm> merged = new HashMap<>();

  public RowForms(SinkLayout layout) {
    this.layout = layout;
    this.declared = new RowForm(layout, layout.rows());
  }

  public RowForm declared() {
    return declared;
  }

  /** Refreshes the table if it does not know the schema yet. */
  public RowForm of(int schema, Table table) {
    if (schema == DECLARED_SCHEMA) {
      return declared;
    }
    RowForm form = evolved.get(schema);
    if (form == null) {
      form = new RowForm(layout, columnsOf(layout, schema, table));
      evolved.put(schema, form);
    }
    return form;
  }

  /**
   * The form for new files. It holds the rows of every form that has been asked for, has the
   * table's types, and has the columns that the table is partitioned by or has defaults for. It has
   * the table's {@code _extra}, from which a patch may take values.
   */
  public RowForm ofFiles(Table table) {
    if (layout.isKeyed() && VersionsColumn.in(table.schema()) != null) {
      return ofMerged(table);
    }
    boolean suffices =
        evolved.isEmpty()
            && (ExtraFields.columnIn(table.schema()) == null
                || ExtraFields.columnIn(layout.rows()) != null)
            && !EvolvedColumns.isWidened(layout.rows(), table.schema())
            && !EvolvedColumns.lackDefaulted(layout.rows(), table.schema())
            && table.spec().fields().stream()
                .allMatch(field -> layout.rows().findField(field.sourceId()) != null);
    return suffices ? declared : of(table.schema().schemaId(), table);
  }

  /** The form in which rows are merged: all of the table's columns, and {@code _versions} last. */
  public RowForm ofMerged(Table table) {
    Schema schema = table.schema();
    return merged.computeIfAbsent(
        schema.schemaId(),
        unused -> {
          List<NestedField> columns =
              new ArrayList<>(EvolvedColumns.of(layout.rows(), schema).columns());
          columns.add(Objects.requireNonNull(VersionsColumn.in(schema)));
          RowForm form = new RowForm(layout, new Schema(columns));
          if (layout.isPartial()) {
            requireAllOf(schema, form.columns());
          }
          return form;
        });
  }

  private void requireAllOf(Schema table, Schema kept) {
    TypeUtil.indexById(table.asStruct()).keySet().stream()
        .filter(
            id -> kept.findField(id) == null && table.findType(id).typeId() != Type.TypeID.UNKNOWN)
        .min(Comparator.naturalOrder())
        .ifPresent(
            id -> {
              throw ConflictException.of(
                  "Partial updates would lose the values in column %s of table %s, whose type the job cannot copy unless it declares the column. Add it to the job's columns, or drop it from the table."
                      .formatted(table.findColumnName(id), layout.tableName()));
            });
  }

  /** The columns of rows that name this schema. */
  public static Schema columnsOf(SinkLayout layout, int schema, Table table) {
    if (!table.schemas().containsKey(schema)) {
      table.refresh();
    }
    Schema stored = table.schemas().get(schema);
    if (stored == null) {
      throw new IllegalStateException("Table " + layout.tableName() + " has no schema " + schema);
    }
    return EvolvedColumns.of(layout.rows(), stored);
  }
}
