package io.tidewater.operators.format.internal.connect;

import io.tidewater.operators.format.internal.connect.LogicalType.FromLong;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import java.util.concurrent.TimeUnit;

/**
 * Debezium writes PostgreSQL's infinite dates and timestamps as far-off ones, some of them on the
 * wrong side of today. This spells them as what they are, which no date or timestamp column takes.
 */
final class Infinities {
  private static final TypedValue LATEST = Literal.string("infinity");
  private static final TypedValue EARLIEST = Literal.string("-infinity");

  // The JDBC driver's stand-ins, which Debezium passes on as milliseconds or as microseconds.
  private static final long LATEST_STAMP = 9_223_372_036_825_200_000L;
  private static final long EARLIEST_STAMP = -9_223_372_036_832_400_000L;

  /** In 4714 BC. No database has an earlier date. */
  private static final long FIRST_DAY = -2_440_588;

  private static final long LATEST_DAY_IN_LOG = -2_147_472_692;

  /** The day of the driver's stand-in, cut to 32 bits. The connector's zone may add one. */
  private static final long LATEST_DAY_IN_SNAPSHOT = -622_191_234;

  private Infinities() {}

  static FromLong date() {
    FromLong finite = LogicalTypes.date();
    return new FromLong(
        finite.type(), day -> day < FIRST_DAY ? ofDay(day) : finite.value().apply(day));
  }

  static FromLong timestamp(TimeUnit unit, boolean zoned) {
    FromLong finite = LogicalTypes.timestamp(unit, zoned);
    boolean isNanos = unit == TimeUnit.NANOSECONDS;
    long latest = isNanos ? Long.MAX_VALUE : unit.convert(LATEST_STAMP, TimeUnit.MICROSECONDS);
    long earliest = isNanos ? Long.MIN_VALUE : unit.convert(EARLIEST_STAMP, TimeUnit.MICROSECONDS);
    return new FromLong(
        finite.type(),
        value -> {
          if (value == latest || value == LATEST_STAMP) {
            return LATEST;
          }
          return value == earliest || value == EARLIEST_STAMP
              ? EARLIEST
              : finite.value().apply(value);
        });
  }

  /** For a date or timestamp in ISO 8601, without its zone. */
  static String iso(String text) {
    return switch (text) {
      case "-5877611-06-21", "+294247-01-10T04:00:25.2" -> LATEST.text();
      case "-5877611-06-22", "-290308-12-21T19:59:27.6" -> EARLIEST.text();
      default -> text;
    };
  }

  private static TypedValue ofDay(long day) {
    boolean isLatest =
        day == LATEST_DAY_IN_LOG
            || day == LATEST_DAY_IN_SNAPSHOT
            || day == LATEST_DAY_IN_SNAPSHOT + 1;
    return isLatest ? LATEST : EARLIEST;
  }
}
