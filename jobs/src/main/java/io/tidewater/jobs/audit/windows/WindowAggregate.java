package io.tidewater.jobs.audit.windows;

import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.operators.rollup.Aggregate;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** One aggregate of one window, over the texts of {@link TextRow}. */
final class WindowAggregate {
  private static final MathContext FORTY_DIGITS = new MathContext(40);

  private final Aggregate.Kind kind;
  private final @Nullable NestedField input;
  private final NestedField output;
  private final SortedGroups distinct;
  private final byte[] name;
  private long count;
  private BigDecimal sum = BigDecimal.ZERO;
  private boolean isFinite = true;
  private @Nullable String extreme;
  private byte[] extremeOrder = {};

  /** {@code distinct} has no values of another window. */
  WindowAggregate(Aggregate aggregate, Schema events, Schema results, SortedGroups distinct) {
    this.kind = aggregate.kind();
    this.input = aggregate.column() == null ? null : RowKeys.column(events, aggregate.column());
    this.output = RowKeys.column(results, aggregate.name());
    this.distinct = distinct;
    this.name = SortKey.of(output.fieldId());
  }

  /** In a group or a distinct count, the two zeros are one value. */
  static String withoutNegativeZero(Type type, String text) {
    return isFloating(type) && text.equals("-0.0") ? "0.0" : text;
  }

  NestedField output() {
    return output;
  }

  void add(TextRow event) {
    String text = input == null ? "" : event.get(input);
    if (text == null) {
      return;
    }
    count++;
    if (input == null || kind == Aggregate.Kind.COUNT) {
      return;
    }
    Type type = input.type();
    if (kind == Aggregate.Kind.COUNT_DISTINCT) {
      distinct.put(name, new SortKey().text(withoutNegativeZero(type, text)).toBytes(), name);
    } else if (kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.MAX) {
      byte[] order = new SortKey().value(type, text).toBytes();
      int sign = Arrays.compareUnsigned(order, extremeOrder);
      if (extreme == null || (kind == Aggregate.Kind.MIN ? sign < 0 : sign > 0)) {
        extreme = text;
        extremeOrder = order;
      }
    } else if (isFloating(type)) {
      double value =
          type.typeId() == Type.TypeID.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
      isFinite &= Double.isFinite(value);
      sum = isFinite ? sum.add(new BigDecimal(value)) : sum;
    } else {
      sum = sum.add(new BigDecimal(text));
    }
  }

  /** Null if there is none, or its column cannot hold it. */
  @Nullable String result() {
    return switch (kind) {
      case COUNT -> Long.toString(count);
      case COUNT_DISTINCT -> Long.toString(distinct.places(name));
      case MIN, MAX -> extreme;
      case SUM, AVG -> count == 0 ? null : quotient(kind == Aggregate.Kind.AVG ? count : 1);
    };
  }

  boolean overflows() {
    return count > 0 && result() == null;
  }

  private @Nullable String quotient(long divisor) {
    if (output.type() instanceof Types.DecimalType type) {
      BigDecimal value =
          sum.divide(BigDecimal.valueOf(divisor), type.scale(), RoundingMode.HALF_UP);
      return value.precision() > type.precision() ? null : value.toPlainString();
    }
    if (!isFloating(output.type())) {
      return sum.toBigInteger().bitLength() < Long.SIZE ? sum.toPlainString() : null;
    }
    double value =
        (kind == Aggregate.Kind.SUM ? sum : sum.divide(BigDecimal.valueOf(divisor), FORTY_DIGITS))
            .doubleValue();
    return isFinite && Double.isFinite(value) ? Double.toString(value) : null;
  }

  private static boolean isFloating(Type type) {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }
}
