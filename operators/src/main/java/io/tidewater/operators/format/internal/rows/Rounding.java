package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.text.TextParser;
import java.math.BigDecimal;
import java.math.MathContext;
import org.apache.flink.table.data.TimestampData;

/** The two cases in which a column holds nearly the value, while {@code _extra} keeps all of it. */
final class Rounding {
  // Numbers of this many digits survive the way to the type and back.
  private static final int FLOAT_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;

  private Rounding() {}

  /** Whether a float or double lacks digits of the text that it was read from. */
  static boolean losesDigits(Number value, char[] text, int start, int end) {
    if (end - start <= (value instanceof Float ? FLOAT_DIGITS : DOUBLE_DIGITS)
        || value.doubleValue() == 0
        || !Double.isFinite(value.doubleValue())) {
      return false;
    }
    String written = new String(text, start, end - start).strip();
    String shortest =
        value instanceof Float single
            ? NumberOutput.toString(single.floatValue(), true)
            : NumberOutput.toString(value.doubleValue(), true);
    if (shortest.equals(written)) {
      return false;
    }
    BigDecimal exact = new BigDecimal(written).stripTrailingZeros();
    // Some producers print more digits of a double than it needs.
    BigDecimal printed =
        new BigDecimal(value.doubleValue()).round(new MathContext(exact.precision()));
    return exact.compareTo(new BigDecimal(shortest)) != 0 && exact.compareTo(printed) != 0;
  }

  /** Reads a timestamp to the nanosecond, and cuts it to the microsecond. */
  static TimestampData toMicros(ColumnType type, String text) throws BadValueException {
    boolean isZoned = type == Simple.TIMESTAMPTZ || type == Simple.TIMESTAMPTZ_NS;
    TimestampData exact =
        (TimestampData)
            TextParser.of(isZoned ? Simple.TIMESTAMPTZ_NS : Simple.TIMESTAMP_NS).parse(text);
    return TimestampData.fromEpochMillis(
        exact.getMillisecond(), exact.getNanoOfMillisecond() / 1000 * 1000);
  }
}
