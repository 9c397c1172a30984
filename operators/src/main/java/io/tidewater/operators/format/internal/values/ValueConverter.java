package io.tidewater.operators.format.internal.values;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.text.NumberText;
import io.tidewater.operators.format.internal.text.TimeText;
import io.tidewater.operators.format.internal.values.TypedValue.BooleanValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DateValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimeValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimestampValue;
import io.tidewater.operators.format.internal.values.TypedValue.UuidValue;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * Turns a typed value into what a row holds for one column, without spelling it. It takes only
 * values of the column's own kind that fit exactly. Any other, such as a number for a string column
 * or a value out of range, is left to the column's {@link TextParser}, which converts it or words
 * the refusal.
 */
public final class ValueConverter {
  // Up to these, every integer has a value of its own.
  private static final long FLOAT_INTEGERS = 1L << 24;
  private static final long DOUBLE_INTEGERS = 1L << 53;

  /** No column holds nearly as many digits, and arithmetic on far more would be slow. */
  private static final int MAX_DECIMAL_DIGITS = 100;

  private final ColumnType type;
  private final boolean readsBase64;

  /** Null unless the column is a date, time or timestamp without a pattern. */
  private final @Nullable TimeText times;

  /** For a column that is not nested. */
  public ValueConverter(ColumnType type, ColumnOptions options) {
    this.type = type;
    this.readsBase64 = ColumnOptions.BASE64.equals(options.format());
    this.times =
        type.isTemporal() && options.format() == null ? new TimeText((Simple) type, options) : null;
  }

  /** The column's value, or null to leave it to the parser. */
  public @Nullable Object convert(TypedValue value) {
    try {
      if (value instanceof StringValue string) {
        return type == Simple.STRING ? StringData.fromBytes(string.utf8()) : null;
      } else if (times != null) {
        return ofTemporal(value, times);
      } else if (value instanceof LongValue number) {
        return ofLong(number.value());
      } else if (value instanceof DoubleValue number) {
        return ofDouble(number.value());
      } else if (value instanceof DecimalValue number) {
        return number.hasOwnScale() && readsBase64 ? null : ofDecimal(number.value());
      } else if (value instanceof BooleanValue flag) {
        return type == Simple.BOOLEAN ? flag.value() : null;
      } else if (value instanceof BytesValue bytes) {
        return ofBytes(bytes.bytes());
      }
      return value instanceof UuidValue uuid && type == Simple.UUID ? bytesOf(uuid.value()) : null;
    } catch (BadValueException doesNotFit) {
      return null;
    }
  }

  private @Nullable Object ofTemporal(TypedValue value, TimeText times) throws BadValueException {
    if (value instanceof TimestampValue timestamp && type.isTimestamp()) {
      return times.ofClock(timestamp.count(), timestamp.unit(), timestamp.isZoned());
    } else if (value instanceof DateValue date && type == Simple.DATE) {
      return times.ofClock(date.epochDay(), TimeUnit.DAYS, false);
    } else if (value instanceof TimeValue time && type == Simple.TIME) {
      return times.ofClock(time.count(), time.unit(), false);
    }
    return value instanceof LongValue count ? times.ofCount(count.value()) : null;
  }

  private @Nullable Object ofLong(long value) throws BadValueException {
    if (type == Simple.LONG) {
      return value;
    } else if (type == Simple.INT && value == (int) value) {
      return (int) value;
    } else if (type == Simple.DOUBLE && isWithin(value, DOUBLE_INTEGERS)) {
      return (double) value;
    } else if (type == Simple.FLOAT && isWithin(value, FLOAT_INTEGERS)) {
      return (float) value;
    }
    return type instanceof Decimal ? ofDecimal(BigDecimal.valueOf(value)) : null;
  }

  private @Nullable Object ofDouble(double value) {
    if (!Double.isFinite(value)) {
      return null;
    } else if (type == Simple.DOUBLE) {
      return value;
    }
    return type == Simple.FLOAT && (float) value == value ? (Object) (float) value : null;
  }

  private @Nullable Object ofDecimal(BigDecimal value) throws BadValueException {
    if (value.precision() + Math.abs((long) value.scale()) > MAX_DECIMAL_DIGITS) {
      return null;
    } else if (type instanceof Decimal decimal) {
      return NumberText.toDecimal(value, decimal.precision(), decimal.scale());
    }
    return type == Simple.LONG || type == Simple.INT ? ofLong(NumberText.toLong(value)) : null;
  }

  private byte @Nullable [] ofBytes(byte[] bytes) {
    boolean fits =
        type == Simple.BINARY || (type instanceof Fixed fixed && fixed.length() == bytes.length);
    return fits ? bytes : null;
  }

  private static byte[] bytesOf(UUID uuid) {
    return ByteBuffer.allocate(2 * Long.BYTES)
        .putLong(uuid.getMostSignificantBits())
        .putLong(uuid.getLeastSignificantBits())
        .array();
  }

  private static boolean isWithin(long value, long limit) {
    return value > -limit && value < limit;
  }
}
