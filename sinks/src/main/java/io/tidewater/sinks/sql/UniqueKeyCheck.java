package io.tidewater.sinks.sql;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Stops a batch at a key's second row, since the planner takes a declared key on trust. */
final class UniqueKeyCheck extends KeyedProcessFunction<String, RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final ReadableTable table;
  private transient @Nullable ValueState<Boolean> isSeen;

  private UniqueKeyCheck(ReadableTable table) {
    this.table = table;
  }

  static DataStream<RowData> of(DataStream<RowData> rows, ReadableTable table) {
    RowType type = RowTypes.rowType(table.columns());
    return rows.keyBy(new KeyText(type, table.key()), Types.STRING)
        .process(new UniqueKeyCheck(table), InternalTypeInfo.of(type))
        .name("Check the key of " + table.name());
  }

  @Override
  public void open(OpenContext context) {
    isSeen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.BOOLEAN));
  }

  @Override
  public void processElement(RowData row, Context context, Collector<RowData> out)
      throws IOException {
    if (Objects.requireNonNull(isSeen).value() != null) {
      throw new SuppressRestartsException(
          new TableConflictException(
              "Table %s has two rows with the same %s. Correct or remove the PRIMARY KEY."
                  .formatted(table.name(), String.join(", ", table.key()))));
    }
    isSeen.update(true);
    out.collect(row);
  }
}
