package io.tidewater.operators.format.internal.connect;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.format.internal.connect.LogicalType.FromLong;
import io.tidewater.operators.format.internal.connect.LogicalType.FromString;
import io.tidewater.operators.format.internal.connect.LogicalType.Plain;
import io.tidewater.operators.format.internal.connect.LogicalType.Unscaled;
import io.tidewater.operators.format.internal.values.TypedValue.DateValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimeValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimestampValue;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the named types of Kafka Connect and Debezium become. */
public final class LogicalTypes {
  /** The column for decimals that each have a scale of their own. */
  public static final ColumnType ANY_SCALE = new ColumnType.Decimal(38, 18);

  private static final int MAX_PRECISION = 38;

  private static final String CONNECT = "org.apache.kafka.connect.data.";
  private static final String TIME = "io.debezium.time.";
  private static final String DATA = "io.debezium.data.";

  private static final Struct SCALE_AND_VALUE =
      new Struct(List.of(new Field("scale", Simple.INT), new Field("value", Simple.BINARY)));

  private LogicalTypes() {}

  /**
   * The type that a schema's name stands for. It is the physical one for a name that is unknown or
   * does not go with it, and for those that need no conversion, such as JSON, enums, years,
   * durations, bits, geometries and vectors. See also {@link #isVariableScaleDecimal}.
   *
   * @param physical how values are stored; {@code INT} for whole numbers of up to 32 bits
   * @throws BadValueException if a decimal's parameters are malformed
   */
  public static LogicalType of(
      @Nullable String name, Map<String, String> parameters, ColumnType physical)
      throws BadValueException {
    if (name == null) {
      return new Plain(physical);
    }
    if (physical == Simple.INT || physical == Simple.LONG) {
      return ofWholeNumber(name, physical);
    }
    if (physical == Simple.STRING) {
      return ofString(name);
    }
    if (physical == Simple.BINARY && name.equals(CONNECT + "Decimal")) {
      String precision = parameters.getOrDefault("connect.decimal.precision", "0");
      return decimal(number(precision, "precision"), number(parameters.get("scale"), "scale"));
    }
    return new Plain(physical);
  }

  /**
   * Whether this is Debezium's struct of {@code scale} and {@code value}. It becomes an {@link
   * #ANY_SCALE}.
   */
  public static boolean isVariableScaleDecimal(@Nullable String name, ColumnType physical) {
    return (DATA + "VariableScaleDecimal").equals(name) && physical.equals(SCALE_AND_VALUE);
  }

  /** Days since 1970. */
  public static FromLong date() {
    return new FromLong(Simple.DATE, DateValue::new);
  }

  /** Milliseconds, microseconds or nanoseconds since midnight. */
  public static FromLong time(TimeUnit unit) {
    return new FromLong(Simple.TIME, value -> new TimeValue(value, unit));
  }

  /** Milliseconds, microseconds or nanoseconds since 1970, in UTC or on a clock without a zone. */
  public static FromLong timestamp(TimeUnit unit, boolean zoned) {
    Simple micros = zoned ? Simple.TIMESTAMPTZ : Simple.TIMESTAMP;
    Simple nanos = zoned ? Simple.TIMESTAMPTZ_NS : Simple.TIMESTAMP_NS;
    return new FromLong(
        unit == NANOSECONDS ? nanos : micros, value -> new TimestampValue(value, unit, zoned));
  }

  /**
   * The nearest decimal that a column can be: of at most 38 digits, with a scale from 0 to that.
   *
   * @param precision 0 if it is not known
   */
  public static Unscaled decimal(int precision, int scale) {
    long digits =
        precision <= 0 ? MAX_PRECISION : Math.max(scale, (long) precision - Math.min(scale, 0));
    Decimal type =
        new Decimal(
            (int) Math.min(digits, MAX_PRECISION), Math.max(0, Math.min(scale, MAX_PRECISION)));
    return new Unscaled(type, scale);
  }

  private static LogicalType ofWholeNumber(String name, ColumnType physical) {
    return switch (name) {
      case CONNECT + "Date", TIME + "Date" -> Infinities.date();
      case CONNECT + "Time", TIME + "Time" -> time(MILLISECONDS);
      case TIME + "MicroTime" -> time(MICROSECONDS);
      case TIME + "NanoTime" -> time(NANOSECONDS);
      case CONNECT + "Timestamp" -> Infinities.timestamp(MILLISECONDS, true);
      case TIME + "Timestamp" -> Infinities.timestamp(MILLISECONDS, false);
      case TIME + "MicroTimestamp" -> Infinities.timestamp(MICROSECONDS, false);
      case TIME + "NanoTimestamp" -> Infinities.timestamp(NANOSECONDS, false);
      default -> new Plain(physical);
    };
  }

  private static LogicalType ofString(String name) {
    return switch (name) {
      case TIME + "ZonedTimestamp" -> new Plain(Simple.TIMESTAMPTZ);
      case TIME + "IsoDate" -> new FromString(Simple.DATE, LogicalTypes::fromIso);
      case TIME + "IsoTime" -> new FromString(Simple.TIME, LogicalTypes::fromIso);
      case TIME + "IsoTimestamp" -> new FromString(Simple.TIMESTAMP, LogicalTypes::fromIso);
      case DATA + "Uuid" -> new Plain(Simple.UUID);
      default -> new Plain(Simple.STRING);
    };
  }

  // Debezium's ISO types are for columns without a zone, yet always end in Z.
  private static String fromIso(String text) {
    return Infinities.iso(text.endsWith("Z") ? text.substring(0, text.length() - 1) : text);
  }

  private static int number(@Nullable String text, String parameter) throws BadValueException {
    try {
      return Integer.parseInt(text == null ? "" : text);
    } catch (NumberFormatException e) {
      throw new BadValueException("a decimal's " + parameter + " is not given as a whole number");
    }
  }
}
