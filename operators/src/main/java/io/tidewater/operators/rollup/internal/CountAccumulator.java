package io.tidewater.operators.rollup.internal;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;

/** Counts events, or the values of a column that are not null. */
public final class CountAccumulator implements Accumulator {
  private long count;

  @Override
  public void add(RowData event) {
    count++;
  }

  @Override
  public void write(DataOutputView out) throws IOException {
    out.writeLong(count);
  }

  @Override
  public void merge(DataInputView in) throws IOException {
    count += in.readLong();
  }

  @Override
  public Long result() {
    return count;
  }
}
