package io.tidewater.operators.format.internal.connect;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.values.LogicalText;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/** A column type, and how a stored value is spelt for it in a payload's JSON. */
public sealed interface LogicalType {
  /** The type of the column. */
  ColumnType type();

  /** The value stands as it is, bytes as base64. */
  record Plain(ColumnType type) implements LogicalType {}

  /** A whole number that becomes a JSON string. */
  record FromLong(ColumnType type, LongFunction<String> text) implements LogicalType {}

  /** A string that becomes another. */
  record FromString(ColumnType type, UnaryOperator<String> text) implements LogicalType {}

  /**
   * The bytes of a decimal, which become a JSON number.
   *
   * @param scale that of the bytes, which may be one that no column can have
   */
  record Unscaled(ColumnType type, int scale) implements LogicalType {
    /** See {@link LogicalText#decimal}. */
    public String text(byte[] unscaled) throws BadValueException {
      return LogicalText.decimal(unscaled, scale);
    }
  }
}
