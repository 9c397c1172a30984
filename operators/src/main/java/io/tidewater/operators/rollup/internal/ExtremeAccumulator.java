package io.tidewater.operators.rollup.internal;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** The minimum or the maximum. Text is compared by its UTF-8 bytes, as Iceberg and Spark do. */
public final class ExtremeAccumulator implements Accumulator {
  private final RowData.FieldGetter getter;
  private final TypeSerializer<Object> serializer;
  private final int sign;
  private @Nullable Object extreme;

  private ExtremeAccumulator(
      int sign, RowData.FieldGetter getter, TypeSerializer<Object> serializer) {
    this.getter = getter;
    this.serializer = serializer;
    this.sign = sign;
  }

  public static Accumulator min(RowData.FieldGetter getter, TypeSerializer<Object> serializer) {
    return new ExtremeAccumulator(-1, getter, serializer);
  }

  public static Accumulator max(RowData.FieldGetter getter, TypeSerializer<Object> serializer) {
    return new ExtremeAccumulator(1, getter, serializer);
  }

  @Override
  public void add(RowData event) {
    offer(Objects.requireNonNull(getter.getFieldOrNull(event)));
  }

  @Override
  public void write(DataOutputView out) throws IOException {
    out.writeBoolean(extreme != null);
    if (extreme != null) {
      serializer.serialize(extreme, out);
    }
  }

  @Override
  public void merge(DataInputView in) throws IOException {
    if (in.readBoolean()) {
      offer(serializer.deserialize(in));
    }
  }

  @Override
  public @Nullable Object result() {
    return extreme;
  }

  private void offer(Object value) {
    if (extreme == null || sign * compare(value, extreme) > 0) {
      // The value may be a view of its whole row.
      extreme = serializer.copy(value);
    }
  }

  @SuppressWarnings(
      "unchecked") // Both are values of one column, and all other kinds are comparable.
  private static int compare(Object one, Object other) {
    if (one instanceof StringData text) {
      return Arrays.compareUnsigned(text.toBytes(), ((StringData) other).toBytes());
    }
    return one instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) other)
        : ((Comparable<Object>) one).compareTo(other);
  }
}
