package io.tidewater.sinks.internal.rows;

import io.tidewater.sinks.internal.schema.EvolvedColumns;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** The forms of a sink's rows, by the id of the table's schema. For use by one thread. */
public final class RowForms {
  /** Stands for the columns that the sink was built with. Any other value is a schema's id. */
  public static final int DECLARED_SCHEMA = -1;

  private final SinkLayout layout;
  private final RowForm declared;
  private final Map<Integer, RowForm> evolved = new HashMap<>();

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
