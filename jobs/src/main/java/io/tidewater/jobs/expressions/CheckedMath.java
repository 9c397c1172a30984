package io.tidewater.jobs.expressions;

import java.math.RoundingMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.runtime.functions.SqlFunctionUtils;
import org.jspecify.annotations.Nullable;

/** Arithmetic that fails where Flink's would give a wrong value. Only generated code calls it. */
public final class CheckedMath {
  /** A record's number must not decide how much memory a task takes. */
  private static final int MAX_TEXT_LENGTH = 1 << 20;

  /** A function was asked for a text that is too long. */
  static final class LongTextException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private CheckedMath() {}

  public static long add(long left, long right) {
    return Math.addExact(left, right);
  }

  public static long subtract(long left, long right) {
    return Math.subtractExact(left, right);
  }

  public static long multiply(long left, long right) {
    return Math.multiplyExact(left, right);
  }

  public static long divide(long left, long right) {
    return right == -1 ? Math.negateExact(left) : left / right;
  }

  public static long toLong(long value) {
    return value;
  }

  public static long toLong(double value) {
    require(value >= -0x1p63 && value < 0x1p63);
    return (long) value;
  }

  public static int toInt(long value) {
    return Math.toIntExact(value);
  }

  public static int toInt(double value) {
    return toInt(toLong(value));
  }

  public static short toShort(long value) {
    require(value == (short) value);
    return (short) value;
  }

  public static short toShort(double value) {
    return toShort(toLong(value));
  }

  public static byte toByte(long value) {
    require(value == (byte) value);
    return (byte) value;
  }

  public static byte toByte(double value) {
    return toByte(toLong(value));
  }

  public static long castToIntegral(DecimalData value) {
    return value.toBigDecimal().setScale(0, RoundingMode.DOWN).longValueExact();
  }

  /** Takes the result of a decimal operation, which is null if it has too many digits. */
  public static DecimalData present(@Nullable DecimalData result) {
    if (result == null) {
      throw new ArithmeticException("overflow");
    }
    return result;
  }

  /** Takes the result of {@code ABS}, which is negative for a type's lowest whole number. */
  public static void requireNotNegative(double result) {
    require(Double.isNaN(result) || result >= 0);
  }

  public static void requireNotNegative(DecimalData result) {
    requireNotNegative(result.toBigDecimal().signum());
  }

  public static @Nullable String repeat(String text, int times) {
    requireShort((long) text.length() * times);
    return SqlFunctionUtils.repeat(text, times);
  }

  public static @Nullable String lpad(String text, int length, String padding) {
    requireShort(length);
    return SqlFunctionUtils.lpad(text, length, padding);
  }

  public static @Nullable String rpad(String text, int length, String padding) {
    requireShort(length);
    return SqlFunctionUtils.rpad(text, length, padding);
  }

  private static void requireShort(long length) {
    if (length > MAX_TEXT_LENGTH) {
      throw new LongTextException();
    }
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new ArithmeticException("overflow");
    }
  }
}
