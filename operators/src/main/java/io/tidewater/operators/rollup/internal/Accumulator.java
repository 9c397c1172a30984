package io.tidewater.operators.rollup.internal;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The state of one aggregate. Its result does not depend on the order in which it is fed. */
public interface Accumulator {

  /** Takes an event whose input column is not null. */
  void add(RowData event);

  void write(DataOutputView out) throws IOException;

  /** Adds what another accumulator of the same aggregate wrote. */
  void merge(DataInputView in) throws IOException;

  /**
   * The value of the output column.
   *
   * @throws ArithmeticException if the column's type cannot hold it
   */
  @Nullable Object result();
}
