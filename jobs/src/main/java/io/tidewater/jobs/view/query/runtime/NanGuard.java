package io.tidewater.jobs.view.query.runtime;

import io.tidewater.sinks.TableConflictException;
import java.util.List;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Keeps NaN out of the order of a top-N. Flink takes it to be equal to every number, and so would
 * lose or misplace the other rows too.
 */
public final class NanGuard implements MapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final List<Integer> columns;

  private NanGuard(RowType type, List<Integer> columns) {
    this.type = type;
    this.columns = columns;
  }

  /** The same rows, in the same order. The columns are floating-point ones, by position. */
  public static DataStream<RowData> of(
      DataStream<RowData> rows, RowType type, List<Integer> columns) {
    return rows.map(new NanGuard(type, columns), InternalTypeInfo.of(type))
        .name("No NaN in an order")
        .setParallelism(rows.getParallelism());
  }

  @Override
  public RowData map(RowData row) {
    for (int column : columns) {
      boolean isFloat = type.getTypeAt(column).is(LogicalTypeRoot.FLOAT);
      if (!row.isNullAt(column)
          && Double.isNaN(isFloat ? row.getFloat(column) : row.getDouble(column))) {
        throw new SuppressRestartsException(
            new TableConflictException(
                "The view's query orders rows by %s, which is NaN in one of them and so has no place in the order. Nothing wrong was written. Divide by NULLIF(y, 0), or leave such rows out with CAST(x AS STRING) <> 'NaN'."
                    .formatted(type.getFieldNames().get(column))));
      }
    }
    return row;
  }
}
