package io.tidewater.operators.format.internal.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordLimits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * A scalar that is not null, as an encoding with a schema gives it. {@link ValueConverter} puts it
 * into a column of its own kind. Its {@linkplain #text text} is computed only where it is needed:
 * in {@code _extra}, in a reason, and for a column of another kind. Nobody may change its array.
 */
@SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every record.
public sealed interface TypedValue {
  /** The kind of JSON value that stands for it. */
  default JsonToken token() {
    return JsonToken.VALUE_STRING;
  }

  /** Its spelling, which a column without options reads as the same value. */
  String text();

  /** No fewer bytes than it takes in JSON. This default covers numbers, times and UUIDs. */
  default long maxJsonBytes() {
    return 64;
  }

  record BooleanValue(boolean value) implements TypedValue {
    @Override
    public JsonToken token() {
      return value ? JsonToken.VALUE_TRUE : JsonToken.VALUE_FALSE;
    }

    @Override
    public String text() {
      return Boolean.toString(value);
    }
  }

  /** A whole number of any width up to 64 bits. */
  record LongValue(long value) implements TypedValue {
    @Override
    public JsonToken token() {
      return JsonToken.VALUE_NUMBER_INT;
    }

    @Override
    public String text() {
      return Long.toString(value);
    }
  }

  /** A float or a double. JSON has no number for NaN and the infinities, so they are strings. */
  record DoubleValue(double value) implements TypedValue {
    @Override
    public JsonToken token() {
      return Double.isFinite(value) ? JsonToken.VALUE_NUMBER_FLOAT : JsonToken.VALUE_STRING;
    }

    @Override
    public String text() {
      return Double.toString(value);
    }
  }

  /**
   * An exact number.
   *
   * @param hasOwnScale whether the scale came with the value and not from the schema. JSON then has
   *     it as a string
   */
  record DecimalValue(BigDecimal value, boolean hasOwnScale) implements TypedValue {
    /** A byte holds more than two digits, so longer input is surely past the limit. */
    private static final int MAX_UNSCALED_BYTES = RecordLimits.NUMBER_LENGTH / 2;

    /** Writing out the zeros of any scale could take all memory. */
    private static final int MAX_PLAIN_SCALE = RecordLimits.NUMBER_LENGTH / 2;

    /** From big-endian, two's-complement digits and the schema's scale. */
    public static DecimalValue of(byte[] unscaled, int scale) throws BadValueException {
      return new DecimalValue(number(unscaled, scale), false);
    }

    /** The same, for a scale that came with the value. */
    public static DecimalValue withOwnScale(byte[] unscaled, int scale) throws BadValueException {
      return new DecimalValue(number(unscaled, scale), true);
    }

    @Override
    public JsonToken token() {
      if (hasOwnScale) {
        return JsonToken.VALUE_STRING;
      }
      return value.scale() <= 0 && isPlain()
          ? JsonToken.VALUE_NUMBER_INT
          : JsonToken.VALUE_NUMBER_FLOAT;
    }

    @Override
    public String text() {
      return isPlain()
          ? value.toPlainString()
          : value.unscaledValue() + "E" + -(long) value.scale();
    }

    @Override
    public long maxJsonBytes() {
      return value.precision() + Math.min(Math.abs((long) value.scale()), MAX_PLAIN_SCALE) + 8;
    }

    private boolean isPlain() {
      return Math.abs((long) value.scale()) <= MAX_PLAIN_SCALE;
    }

    private static BigDecimal number(byte[] unscaled, int scale) throws BadValueException {
      if (unscaled.length == 0) {
        throw new BadValueException("a decimal has no bytes");
      }
      if (unscaled.length > MAX_UNSCALED_BYTES) {
        throw new BadValueException(
            "a decimal is longer than " + RecordLimits.NUMBER_LENGTH + " digits");
      }
      return new BigDecimal(new BigInteger(unscaled), scale);
    }
  }

  /** A string, in UTF-8 that is known to be valid. */
  record StringValue(byte[] utf8) implements TypedValue {
    @Override
    public String text() {
      return new String(utf8, UTF_8);
    }

    @Override
    public long maxJsonBytes() {
      return JsonTextWriter.maxQuotedBytes(utf8.length);
    }
  }

  record BytesValue(byte[] bytes) implements TypedValue {
    @Override
    public String text() {
      return Base64.getEncoder().encodeToString(bytes);
    }

    /** The length of its text. */
    public int base64Length() {
      return (bytes.length + 2) / 3 * 4;
    }

    @Override
    public long maxJsonBytes() {
      return base64Length() + 2L;
    }
  }

  record UuidValue(UUID value) implements TypedValue {
    @Override
    public String text() {
      return value.toString();
    }
  }

  /** A count of days since 1970. */
  record DateValue(long epochDay) implements TypedValue {
    @Override
    public String text() {
      return TemporalSpelling.date(epochDay);
    }
  }

  /** A count of units since midnight, which may be negative or more than a day. */
  record TimeValue(long count, TimeUnit unit) implements TypedValue {
    @Override
    public String text() {
      return TemporalSpelling.time(count, unit);
    }
  }

  /** A count of units since 1970, in UTC or on a clock without a zone. */
  record TimestampValue(long count, TimeUnit unit, boolean isZoned) implements TypedValue {
    @Override
    public String text() {
      return TemporalSpelling.timestamp(count, unit, isZoned);
    }
  }

  /** A string or a number that the record itself wrote as text, and that keeps its spelling. */
  record Literal(JsonToken token, String text) implements TypedValue {
    public static Literal string(String text) {
      return new Literal(JsonToken.VALUE_STRING, text);
    }

    @Override
    public long maxJsonBytes() {
      return JsonTextWriter.maxQuotedBytes(text.length());
    }
  }
}
