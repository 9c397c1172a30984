package io.tidewater.operators.format.internal.text;

import com.fasterxml.jackson.core.io.NumberInput;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordLimits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.CharBuffer;
import java.util.Objects;
import org.apache.flink.table.data.DecimalData;

/** Reads decimal numbers, and refuses those that their type cannot hold. */
public final class NumberText {
  /** What {@link #plain} gives for any other text. */
  static final long NOT_PLAIN = Long.MIN_VALUE;

  /** Any number of this many digits fits a long. */
  private static final int SAFE_DIGITS = 18;

  // From these on, not every integer has a value of its own.
  private static final double FLOAT_INTEGERS = 0x1p24;
  private static final double DOUBLE_INTEGERS = 0x1p53;

  private static final String OUT_OF_RANGE = "it is out of range";

  private NumberText() {}

  static int toInt(char[] text, int start, int end) throws BadValueException {
    long value = toLong(text, start, end);
    if (value != (int) value) {
      throw new BadValueException(OUT_OF_RANGE);
    }
    return (int) value;
  }

  static long toLong(char[] text, int start, int end) throws BadValueException {
    long plain = plain(text, start, end, SAFE_DIGITS, 0);
    if (plain != NOT_PLAIN) {
      return plain;
    }
    return toLong(exact(text, start, end));
  }

  /** Refuses a number that a long cannot hold exactly. */
  public static long toLong(BigDecimal number) throws BadValueException {
    BigInteger value = fit(number, SAFE_DIGITS + 1, 0).unscaledValue();
    if (value.bitLength() >= Long.SIZE) {
      throw new BadValueException(OUT_OF_RANGE);
    }
    return value.longValue();
  }

  static DecimalData toDecimal(char[] text, int start, int end, int precision, int scale)
      throws BadValueException {
    long plain = plain(text, start, end, Math.min(precision, SAFE_DIGITS), scale);
    if (plain != NOT_PLAIN && DecimalData.isCompact(precision)) {
      return DecimalData.fromUnscaledLong(plain, precision, scale);
    }
    BigDecimal value =
        plain == NOT_PLAIN
            ? fit(exact(text, start, end), precision, scale)
            : BigDecimal.valueOf(plain, scale);
    return Objects.requireNonNull(DecimalData.fromBigDecimal(value, precision, scale));
  }

  /** Refuses a number that the decimal type cannot hold exactly. */
  public static DecimalData toDecimal(BigDecimal number, int precision, int scale)
      throws BadValueException {
    return Objects.requireNonNull(
        DecimalData.fromBigDecimal(fit(number, precision, scale), precision, scale));
  }

  static float toFloat(char[] text, int start, int end) throws BadValueException {
    requireNumber(text, start, end);
    float value = NumberInput.parseFloat(text, start, end - start, true);
    requireInRange(value, text, start, end);
    requireSameInteger(value, FLOAT_INTEGERS, text, start, end);
    return value;
  }

  static double toDouble(char[] text, int start, int end) throws BadValueException {
    requireNumber(text, start, end);
    double value = NumberInput.parseDouble(text, start, end - start, true);
    requireInRange(value, text, start, end);
    requireSameInteger(value, DOUBLE_INTEGERS, text, start, end);
    return value;
  }

  /**
   * The unscaled value of a number with no exponent whose digits fit as they are written, which is
   * nearly every number; else {@link #NOT_PLAIN}. The precision is at most 18.
   */
  static long plain(char[] text, int start, int end, int precision, int scale) {
    boolean negative = start < end && text[start] == '-';
    int first = negative ? start + 1 : start;
    int point = skipDigits(text, first, end);
    int decimals = Math.max(0, end - point - 1);
    if (point == first
        || point - first > precision - scale
        || decimals > scale
        || (point < end && (text[point] != '.' || skipDigits(text, point + 1, end) < end))) {
      return NOT_PLAIN;
    }
    long value = 0;
    for (int i = first; i < point; i++) {
      value = value * 10 + (text[i] - '0');
    }
    for (int i = 0; i < scale; i++) {
      value = value * 10 + (i < decimals ? text[point + 1 + i] - '0' : 0);
    }
    return negative ? -value : value;
  }

  /** The number without trailing zeros. Its exponent may be far too large to compute with. */
  static BigDecimal exact(char[] text, int start, int end) throws BadValueException {
    requireNumber(text, start, end);
    try {
      return new BigDecimal(text, start, end - start).stripTrailingZeros();
    } catch (NumberFormatException | ArithmeticException e) {
      throw new BadValueException("its exponent is out of range");
    }
  }

  /** Stricter than Java's parsers, which also take NaN, hexadecimal and other scripts' digits. */
  static boolean isNumber(char[] text, int start, int end) {
    int first = skipSign(text, start, end);
    int position = skipDigits(text, first, end);
    int digits = position - first;
    if (position < end && text[position] == '.') {
      int fraction = position + 1;
      position = skipDigits(text, fraction, end);
      digits += position - fraction;
    }
    if (position < end && (text[position] == 'e' || text[position] == 'E')) {
      int exponent = skipSign(text, position + 1, end);
      return digits > 0 && exponent < end && skipDigits(text, exponent, end) == end;
    }
    return digits > 0 && position == end;
  }

  // Counts digits before scaling, since writing out 1e999999999 would take all memory.
  private static BigDecimal fit(BigDecimal number, int precision, int scale)
      throws BadValueException {
    BigDecimal value = number.scale() > scale ? number.stripTrailingZeros() : number;
    if (value.scale() > scale) {
      throw new BadValueException(
          scale == 0 ? "it has a fraction" : "it has too many digits after the point");
    }
    if (value.signum() != 0 && (long) value.precision() - value.scale() > precision - scale) {
      throw new BadValueException(OUT_OF_RANGE);
    }
    return value.setScale(scale);
  }

  private static void requireNumber(char[] text, int start, int end) throws BadValueException {
    if (!isNumber(text, start, end)) {
      throw new BadValueException("it is not a number");
    }
    if (end - start > RecordLimits.NUMBER_LENGTH
        && countDigits(text, start, end) > RecordLimits.NUMBER_LENGTH) {
      throw new BadValueException("it is longer than " + RecordLimits.NUMBER_LENGTH + " digits");
    }
  }

  private static void requireInRange(double value, char[] text, int start, int end)
      throws BadValueException {
    if (Double.isInfinite(value)) {
      throw new BadValueException(OUT_OF_RANGE);
    }
    for (int i = start; value == 0 && i < end && text[i] != 'e' && text[i] != 'E'; i++) {
      if (text[i] >= '1' && text[i] <= '9') {
        throw new BadValueException("it is so small that it would become zero");
      }
    }
  }

  /** Digits without a point or exponent are meant exactly, save zeros at their end. */
  private static void requireSameInteger(
      double value, double limit, char[] text, int start, int end) throws BadValueException {
    if (Math.abs(value) >= limit && skipDigits(text, skipSign(text, start, end), end) == end) {
      BigDecimal written = exact(text, start, end);
      if (new BigDecimal(value).round(new MathContext(written.precision())).compareTo(written)
          != 0) {
        throw new BadValueException("the type cannot hold all its digits");
      }
    }
  }

  private static long countDigits(char[] text, int start, int end) {
    return CharBuffer.wrap(text, start, end - start).chars().filter(Character::isDigit).count();
  }

  private static int skipSign(char[] text, int position, int end) {
    boolean signed = position < end && (text[position] == '-' || text[position] == '+');
    return signed ? position + 1 : position;
  }

  private static int skipDigits(char[] text, int start, int end) {
    int position = start;
    while (position < end && text[position] >= '0' && text[position] <= '9') {
      position++;
    }
    return position;
  }
}
