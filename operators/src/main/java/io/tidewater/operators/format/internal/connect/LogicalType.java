package io.tidewater.operators.format.internal.connect;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/** A column type, and how a value that a record stores becomes a {@link TypedValue} for it. */
public sealed interface LogicalType {
  /** The type of the column. */
  ColumnType type();

  /** The value needs no conversion. */
  record Plain(ColumnType type) implements LogicalType {}

  /** A whole number that stands for a date, a time or a timestamp. */
  record FromLong(ColumnType type, LongFunction<TypedValue> value) implements LogicalType {}

  /** A string that becomes another. */
  record FromString(ColumnType type, UnaryOperator<String> text) implements LogicalType {}

  /**
   * The bytes of a decimal.
   *
   * @param scale that of the bytes, which may be one that no column can have
   */
  record Unscaled(ColumnType type, int scale) implements LogicalType {
    /** The number with these big-endian, two's-complement digits. */
    public TypedValue value(byte[] unscaled) throws BadValueException {
      return DecimalValue.of(unscaled, scale);
    }
  }
}
