package io.tidewater.operators.rollup.internal;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.StringValue;

/** An exact count, which has to keep every value. */
public final class DistinctAccumulator implements Accumulator {
  private final ColumnPacker column;
  private final Set<String> seen = new HashSet<>();

  public DistinctAccumulator(ColumnPacker column) {
    this.column = column;
  }

  @Override
  public void add(RowData event) {
    seen.add(column.pack(event));
  }

  @Override
  public void write(DataOutputView out) throws IOException {
    out.writeInt(seen.size());
    for (String value : seen) {
      StringValue.writeString(value, out);
    }
  }

  @Override
  public void merge(DataInputView in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      seen.add(StringValue.readString(in));
    }
  }

  @Override
  public Long result() {
    return (long) seen.size();
  }
}
