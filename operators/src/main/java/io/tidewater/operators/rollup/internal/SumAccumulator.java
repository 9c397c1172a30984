package io.tidewater.operators.rollup.internal;

import io.tidewater.operators.decode.ColumnType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.base.BigDecSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The sum or the average. It is exact, for doubles too, and rounded at most once, at the end. */
public final class SumAccumulator implements Accumulator {
  private static final MathContext MORE_THAN_A_DOUBLE = new MathContext(40);

  private final boolean isAverage;
  private final RowData.FieldGetter getter;
  private final ColumnType resultType;
  private BigDecimal sum = BigDecimal.ZERO;
  private long count;
  private boolean sawNonFinite;

  private SumAccumulator(boolean isAverage, RowData.FieldGetter getter, ColumnType resultType) {
    this.isAverage = isAverage;
    this.getter = getter;
    this.resultType = resultType;
  }

  public static Accumulator sum(RowData.FieldGetter getter, ColumnType resultType) {
    return new SumAccumulator(false, getter, resultType);
  }

  public static Accumulator average(RowData.FieldGetter getter, ColumnType resultType) {
    return new SumAccumulator(true, getter, resultType);
  }

  @Override
  public void add(RowData event) {
    Object value = Objects.requireNonNull(getter.getFieldOrNull(event));
    count++;
    if (value instanceof DecimalData decimal) {
      sum = sum.add(decimal.toBigDecimal());
    } else if (value instanceof Long || value instanceof Integer) {
      sum = sum.add(BigDecimal.valueOf(((Number) value).longValue()));
    } else if (Double.isFinite(((Number) value).doubleValue())) {
      sum = sum.add(new BigDecimal(((Number) value).doubleValue()));
    } else {
      sawNonFinite = true;
    }
  }

  @Override
  public void write(DataOutputView out) throws IOException {
    out.writeLong(count);
    out.writeBoolean(sawNonFinite);
    BigDecSerializer.INSTANCE.serialize(sum, out);
  }

  @Override
  public void merge(DataInputView in) throws IOException {
    count += in.readLong();
    sawNonFinite |= in.readBoolean();
    sum = sum.add(BigDecSerializer.INSTANCE.deserialize(in));
  }

  @Override
  public @Nullable Object result() {
    if (count == 0) {
      return null;
    }
    BigDecimal divisor = BigDecimal.valueOf(isAverage ? count : 1);
    if (resultType instanceof ColumnType.Decimal type) {
      BigDecimal value = sum.divide(divisor, type.scale(), RoundingMode.HALF_UP);
      if (value.precision() > type.precision()) {
        throw new ArithmeticException("More than " + type.precision() + " digits");
      }
      return DecimalData.fromBigDecimal(value, type.precision(), type.scale());
    }
    if (resultType == ColumnType.Simple.LONG) {
      return sum.longValueExact();
    }
    double value = (isAverage ? sum.divide(divisor, MORE_THAN_A_DOUBLE) : sum).doubleValue();
    if (sawNonFinite || Double.isInfinite(value)) {
      throw new ArithmeticException("Not a finite double");
    }
    return value;
  }
}
