package io.tidewater.sinks.view;

import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.model.ViewDefinition;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The two columns that a view's table has besides its query's. They are the sink's key and order,
 * so those stay the same when the query or its key changes.
 */
public final class ViewColumns {
  /** A digest of the row's key or, if it has none, of the row and the number of its copy. */
  public static final String KEY = ViewDefinition.KEY_COLUMN;

  /** The generation and the step that wrote the row. */
  public static final String VERSION = ReadableTable.OF_VIEW + "version";

  private ViewColumns() {}

  /** The query's columns, and then these. */
  public static Schema addTo(Schema ofQuery) {
    List<NestedField> columns = new ArrayList<>(ofQuery.columns());
    columns.add(NestedField.required(ofQuery.highestFieldId() + 1, KEY, Types.BinaryType.get()));
    columns.add(NestedField.required(ofQuery.highestFieldId() + 2, VERSION, Types.LongType.get()));
    return new Schema(columns);
  }

  static long version(int generation, long step) {
    return (long) generation << Integer.SIZE | step;
  }
}
