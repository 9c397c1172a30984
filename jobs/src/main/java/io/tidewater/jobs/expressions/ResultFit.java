package io.tidewater.jobs.expressions;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.text.TextParser;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.variant.FieldFilter;
import io.tidewater.operators.format.internal.variant.VariantEncoder;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Stores an expression's result in its column. As in an SQL assignment, a decimal is rounded and a
 * time is cut to the column's precision. Any other value that would change is refused.
 */
final class ResultFit {
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private ResultFit() {}

  /** Null if no value of the first type belongs in the second. */
  static @Nullable ValueConversion of(LogicalType from, ColumnType to) {
    return NestedConversions.of(from, to, ResultFit::ofScalar);
  }

  private static @Nullable ValueConversion ofScalar(LogicalType from, ColumnType to) {
    if (to.isNumber()) {
      return from.is(LogicalTypeFamily.NUMERIC) ? ofNumber(to) : null;
    } else if (to.isTemporal()) {
      return ofTime(from, to);
    } else if (to == Simple.BOOLEAN) {
      return from.is(LogicalTypeRoot.BOOLEAN) ? value -> value : null;
    } else if (to == Simple.STRING) {
      return from.is(LogicalTypeFamily.CHARACTER_STRING) ? ResultFit::toText : null;
    } else if (to == Simple.UUID) {
      return from.is(LogicalTypeFamily.CHARACTER_STRING) ? ofUuid() : null;
    } else if (to == Simple.VARIANT) {
      return from.is(LogicalTypeFamily.CHARACTER_STRING) ? ofJson() : null;
    }
    return from.is(LogicalTypeFamily.BINARY_STRING) ? value -> toBytes((byte[]) value, to) : null;
  }

  private static ValueConversion ofNumber(ColumnType to) {
    if (to instanceof ColumnType.Decimal decimal) {
      return value -> toDecimal(value, decimal);
    } else if (to == Simple.DOUBLE) {
      return ResultFit::toDouble;
    } else if (to == Simple.LONG) {
      return value -> toLong(value, to);
    } else if (to == Simple.INT) {
      return value -> {
        long whole = toLong(value, to);
        require(whole == (int) whole, to);
        return (int) whole;
      };
    }
    return value -> {
      double wide = toDouble(value);
      require(Float.isFinite((float) wide) || !Double.isFinite(wide), to);
      return (float) wide;
    };
  }

  private static double toDouble(Object value) {
    return value instanceof DecimalData decimal
        ? decimal.toBigDecimal().doubleValue()
        : ((Number) value).doubleValue();
  }

  private static long toLong(Object value, ColumnType to) throws BadValueException {
    if (value instanceof Long || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    try {
      return exact(value, to).longValueExact();
    } catch (ArithmeticException e) {
      throw misfit(to);
    }
  }

  private static DecimalData toDecimal(Object value, ColumnType.Decimal to)
      throws BadValueException {
    DecimalData decimal = DecimalData.fromBigDecimal(exact(value, to), to.precision(), to.scale());
    if (decimal == null) {
      throw misfit(to);
    }
    return decimal;
  }

  private static BigDecimal exact(Object value, ColumnType to) throws BadValueException {
    if (value instanceof DecimalData decimal) {
      return decimal.toBigDecimal();
    } else if (value instanceof Double || value instanceof Float) {
      require(Double.isFinite(toDouble(value)), to);
      return BigDecimal.valueOf(toDouble(value));
    }
    return BigDecimal.valueOf(((Number) value).longValue());
  }

  private static @Nullable ValueConversion ofTime(LogicalType from, ColumnType to) {
    if (from.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return to == Simple.TIME
          ? millis -> Math.floorMod((long) (Integer) millis, MILLIS_PER_DAY) * 1000
          : null;
    } else if (from.is(LogicalTypeRoot.DATE)) {
      return to == Simple.TIME
          ? null
          : day -> toTime(TimestampData.fromEpochMillis((Integer) day * MILLIS_PER_DAY), to);
    }
    return from.is(LogicalTypeFamily.TIMESTAMP) ? time -> toTime((TimestampData) time, to) : null;
  }

  private static Object toTime(TimestampData time, ColumnType to) throws BadValueException {
    long millis = time.getMillisecond();
    int micros = time.getNanoOfMillisecond() / 1000;
    if (to == Simple.TIME) {
      return Math.floorMod(millis, MILLIS_PER_DAY) * 1000 + micros;
    } else if (to == Simple.TIMESTAMP_NS || to == Simple.TIMESTAMPTZ_NS) {
      require(millis > Long.MIN_VALUE / 1_000_000 && millis < Long.MAX_VALUE / 1_000_000, to);
      return time;
    }
    long day = Math.floorDiv(millis, MILLIS_PER_DAY);
    require(day >= FIRST_DAY && day <= LAST_DAY, to);
    return to == Simple.DATE
        ? (Object) (int) day
        : TimestampData.fromEpochMillis(millis, micros * 1000);
  }

  /** A copy in bytes, since rows cross threads and Flink's strings fill themselves in lazily. */
  private static StringData toText(Object value) throws BadValueException {
    byte[] bytes = (value instanceof StringData text ? text.toBytes() : (byte[]) value).clone();
    RecordLimits.requireRecordSize(bytes);
    for (byte each : bytes) {
      if (each < 0) {
        requireUtf8(bytes);
        break;
      }
    }
    return StringData.fromBytes(bytes);
  }

  private static void requireUtf8(byte[] bytes) throws BadValueException {
    try {
      var unused = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
    } catch (CharacterCodingException e) {
      throw new BadValueException("the result is not UTF-8 text");
    }
  }

  private static ValueConversion ofUuid() {
    TextParser uuids = TextParser.of(Simple.UUID);
    return text -> {
      try {
        return uuids.parse(toText(text).toString());
      } catch (BadValueException e) {
        throw misfit(Simple.UUID);
      }
    };
  }

  private static ValueConversion ofJson() {
    VariantEncoder variants = new VariantEncoder();
    return text -> {
      try {
        return variants.encode(JsonPayload.of(toText(text).toBytes()), FieldFilter.NONE);
      } catch (BadValueException e) {
        throw e.withoutValues().at("the result is not JSON that a variant holds");
      }
    };
  }

  private static byte[] toBytes(byte[] bytes, ColumnType to) throws BadValueException {
    RecordLimits.requireRecordSize(bytes);
    require(!(to instanceof ColumnType.Fixed fixed) || fixed.length() == bytes.length, to);
    return bytes.clone();
  }

  private static void require(boolean fits, ColumnType to) throws BadValueException {
    if (!fits) {
      throw misfit(to);
    }
  }

  private static BadValueException misfit(ColumnType to) {
    return new BadValueException("the result does not fit the type " + SqlTypes.name(to));
  }
}
