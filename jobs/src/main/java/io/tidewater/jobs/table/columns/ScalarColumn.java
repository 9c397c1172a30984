package io.tidewater.jobs.table.columns;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.sinks.model.TableColumns;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/**
 * A column with at most one value in a row: it is not nested itself, nor inside a list, map or
 * variant.
 *
 * @param name as the pipeline knows it, with dots between the fields of structs
 * @param nameToday the table's, which another engine may have changed
 */
public record ScalarColumn(int fieldId, String name, String nameToday, ColumnType type) {

  /** All that a table has, in its order, for a pipeline that wants these columns. */
  public static List<ScalarColumn> allOf(Table table, Schema wanted) {
    List<ScalarColumn> found = new ArrayList<>();
    collect(TableColumns.of(table, wanted).known().asStruct(), "", table.schema(), found);
    return found;
  }

  private static void collect(
      Types.StructType struct, String prefix, Schema today, List<ScalarColumn> found) {
    for (Types.NestedField field : struct.fields()) {
      String name = prefix + field.name();
      if (field.type().isStructType()) {
        collect(field.type().asStructType(), name + ".", today, found);
        continue;
      }
      ColumnType type = StoredTypes.of(field.type());
      if (type != null && !type.isNested()) {
        found.add(
            new ScalarColumn(field.fieldId(), name, today.findColumnName(field.fieldId()), type));
      }
    }
  }
}
