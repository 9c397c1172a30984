package io.tidewater.operators.format.internal.variant;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DateValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimestampValue;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.concurrent.TimeUnit;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;

/**
 * Gives a scalar the type of a variant that holds it exactly. Times of day, UUIDs and nanoseconds
 * become their text, because Flink cannot read a variant that has those types.
 */
final class VariantScalars {
  private static final int DECIMAL_DIGITS = 38;
  private static final int DOUBLE_DIGITS = 17;
  private static final int LONG_DIGITS = 18;

  private VariantScalars() {}

  static void append(ValueCursor cursor, FieldFilter filter, BinaryVariantInternalBuilder out)
      throws IOException, BadValueException {
    TypedValue typed = cursor.typed();
    if (typed != null && appendTyped(typed, out)) {
      return;
    }
    switch (cursor.token()) {
      case VALUE_NULL -> out.appendNull();
      case VALUE_TRUE, VALUE_FALSE -> out.appendBoolean(cursor.isAt(JsonToken.VALUE_TRUE));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> appendNumber(cursor.text(), cursor.token(), out);
      default -> {
        String text = filter.shown(cursor.text());
        StrictUtf8.requireEncodable(text);
        out.appendString(text);
      }
    }
  }

  /** False if the value is to be read from its text. */
  private static boolean appendTyped(TypedValue value, BinaryVariantInternalBuilder out)
      throws BadValueException {
    if (value instanceof LongValue number) {
      out.appendNumeric(number.value());
    } else if (value instanceof DoubleValue number) {
      out.appendDouble(number.value());
    } else if (value instanceof DecimalValue number) {
      if (!appendExact(number.value(), out)) {
        throw inexact(number.text());
      }
    } else if (value instanceof BytesValue bytes) {
      out.appendBinary(bytes.bytes());
    } else if (value instanceof DateValue date && date.epochDay() == (int) date.epochDay()) {
      out.appendDate((int) date.epochDay());
    } else {
      return value instanceof TimestampValue time && appendTimestamp(time, out);
    }
    return true;
  }

  private static boolean appendTimestamp(TimestampValue time, BinaryVariantInternalBuilder out) {
    long micros = time.unit().toMicros(time.count());
    // The conversion cuts nanoseconds, and stops at the ends of a long.
    if (time.unit().convert(micros, TimeUnit.MICROSECONDS) != time.count()
        || (time.unit() != TimeUnit.MICROSECONDS
            && (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE))) {
      return false;
    }
    if (time.isZoned()) {
      out.appendTimestampLtz(micros);
    } else {
      out.appendTimestamp(micros);
    }
    return true;
  }

  private static void appendNumber(String text, JsonToken kind, BinaryVariantInternalBuilder out)
      throws BadValueException {
    if (kind == JsonToken.VALUE_NUMBER_INT && text.length() <= LONG_DIGITS) {
      out.appendNumeric(Long.parseLong(text));
      return;
    }
    BigDecimal number;
    try {
      number = new BigDecimal(text);
    } catch (NumberFormatException hugeExponent) {
      throw inexact(text);
    }
    if (!appendExact(number, out)) {
      throw inexact(text);
    }
  }

  /** False if neither a decimal nor a double has all of its digits. */
  private static boolean appendExact(BigDecimal number, BinaryVariantInternalBuilder out) {
    BigDecimal digits = number;
    if (!isDecimal(digits)) {
      try {
        // Stripping a thousand zeros one by one would be slow.
        digits =
            digits
                .round(new MathContext(DECIMAL_DIGITS, RoundingMode.UNNECESSARY))
                .stripTrailingZeros();
      } catch (ArithmeticException tooManyDigits) {
        return false;
      }
    }
    if (!isDecimal(digits)) {
      return appendDouble(digits, out);
    }
    BigDecimal plain = digits.setScale(Math.max(0, digits.scale()));
    if (plain.scale() == 0 && plain.unscaledValue().bitLength() < Long.SIZE) {
      out.appendNumeric(plain.longValueExact());
    } else {
      out.appendDecimal(plain);
    }
    return true;
  }

  private static boolean isDecimal(BigDecimal number) {
    return number.scale() <= DECIMAL_DIGITS
        && number.precision() - Math.min(0L, number.scale()) <= DECIMAL_DIGITS;
  }

  /** Takes only what a producer would print for that double. */
  private static boolean appendDouble(BigDecimal number, BinaryVariantInternalBuilder out) {
    double nearest = number.doubleValue();
    boolean isPrinted =
        number.precision() <= DOUBLE_DIGITS
            && Double.isFinite(nearest)
            && (number.compareTo(new BigDecimal(NumberOutput.toString(nearest, true))) == 0
                || number.compareTo(
                        new BigDecimal(nearest).round(new MathContext(number.precision())))
                    == 0);
    if (isPrinted) {
      out.appendDouble(nearest);
    }
    return isPrinted;
  }

  private static BadValueException inexact(String number) {
    return new BadValueException(
            "neither a decimal of 38 digits nor a double holds it; have it sent in quotes")
        .expected("a number that a variant holds exactly", Excerpts.quote(number));
  }
}
