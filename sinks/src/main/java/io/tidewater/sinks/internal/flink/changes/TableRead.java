package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.changes.FileReading;
import io.tidewater.sinks.internal.changes.FollowedTable;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one changelog has of a followed table.
 *
 * @param key empty if a changed row is a delete and an insert
 * @param needsUniqueKey whether two rows with one key stop the job
 * @param scratch null for the temporary directory of the machine that runs the task
 * @param timePosition that of the column by which orders choose rows; negative if they never do
 */
public record TableRead(
    SerializableSupplier<Map<String, String>> catalog,
    FollowedTable table,
    Schema columns,
    List<String> key,
    boolean needsUniqueKey,
    @Nullable String scratch,
    int timePosition)
    implements Serializable {
  public FileReading open() {
    return new FileReading(catalog.get(), table, columns);
  }

  public RowType rowType() {
    return RowTypes.rowType(columns);
  }
}
