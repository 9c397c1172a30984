package io.tidewater.operators.format.internal.values;

import java.time.LocalDate;
import java.util.concurrent.TimeUnit;

/**
 * Spells dates, times and timestamps in ISO 8601. A value out of its range is spelled as it is, for
 * the parser to refuse: nothing is wrapped or rounded.
 */
final class TemporalSpelling {
  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private TemporalSpelling() {}

  static String date(long epochDay) {
    boolean hasYear =
        epochDay >= LocalDate.MIN.toEpochDay() && epochDay <= LocalDate.MAX.toEpochDay();
    return hasYear ? LocalDate.ofEpochDay(epochDay).toString() : "day " + epochDay;
  }

  static String time(long sinceMidnight, TimeUnit unit) {
    long perSecond = unit.convert(1, TimeUnit.SECONDS);
    StringBuilder text = new StringBuilder(sinceMidnight < 0 ? "-" : "");
    long seconds = Math.abs(sinceMidnight / perSecond);
    appendClock(text, seconds, unit.toNanos(Math.abs(sinceMidnight % perSecond)));
    return text.toString();
  }

  static String timestamp(long sinceEpoch, TimeUnit unit, boolean zoned) {
    long perSecond = unit.convert(1, TimeUnit.SECONDS);
    long seconds = Math.floorDiv(sinceEpoch, perSecond);
    StringBuilder text = new StringBuilder(32);
    text.append(date(Math.floorDiv(seconds, SECONDS_PER_DAY))).append('T');
    long nanos = unit.toNanos(Math.floorMod(sinceEpoch, perSecond));
    appendClock(text, Math.floorMod(seconds, SECONDS_PER_DAY), nanos);
    return (zoned ? text.append('Z') : text).toString();
  }

  private static void appendClock(StringBuilder text, long seconds, long nanos) {
    appendTwoDigits(text, seconds / 3600).append(':');
    appendTwoDigits(text, seconds / 60 % 60).append(':');
    appendTwoDigits(text, seconds % 60);
    if (nanos != 0) {
      // The leading 1 keeps the zeros after it, and then makes way for the point.
      int point = text.length();
      text.append(NANOS_PER_SECOND + nanos).setCharAt(point, '.');
      text.setLength(point + (nanos % 1_000_000 == 0 ? 4 : nanos % 1000 == 0 ? 7 : 10));
    }
  }

  private static StringBuilder appendTwoDigits(StringBuilder text, long value) {
    return text.append(value < 10 ? "0" : "").append(value);
  }
}
