package io.tidewater.operators.decode;

import static io.tidewater.operators.decode.IsoText.NANOS_PER_SECOND;

import io.tidewater.operators.decode.ColumnType.Simple;
import java.math.BigDecimal;
import java.time.Instant;
import org.apache.flink.table.data.TimestampData;

/** Reads one of the four timestamp types from ISO 8601 text or an epoch number. */
final class TimestampText {
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final long MILLIS_PER_DAY = 86_400_000L;

  // The span is less than a factor of 1000, so a number can fall into it in one unit at most.
  private static final long FIRST_SECOND = Instant.parse("1990-01-01T00:00:00Z").getEpochSecond();
  private static final long END_SECOND = Instant.parse("2101-01-01T00:00:00Z").getEpochSecond();

  // Iceberg stores nanoseconds in a long.
  private static final TimestampData FIRST_NANO = fromNanos(0, Long.MIN_VALUE);
  private static final TimestampData LAST_NANO = fromNanos(0, Long.MAX_VALUE);

  private final boolean zoned;
  private final boolean nanos;

  TimestampText(Simple type) {
    this.zoned = type == Simple.TIMESTAMPTZ || type == Simple.TIMESTAMPTZ_NS;
    this.nanos = type == Simple.TIMESTAMP_NS || type == Simple.TIMESTAMPTZ_NS;
  }

  TimestampData parse(char[] text, int start, int end) throws BadValueException {
    TimestampData value =
        NumberText.isNumber(text, start, end)
            ? fromNanos(0, epochNanos(text, start, end))
            : fromIso(new IsoText(text, start, end));
    if (!nanos) {
      IsoText.requireWholeMicros(value.getNanoOfMillisecond());
    } else if (value.compareTo(FIRST_NANO) < 0 || value.compareTo(LAST_NANO) > 0) {
      throw new BadValueException("nanosecond timestamps reach only from 1677 to 2262");
    }
    return value;
  }

  private TimestampData fromIso(IsoText iso) throws BadValueException {
    int day = iso.epochDay();
    iso.requireTimeSeparator();
    long nanoOfDay = iso.nanoOfDay();
    if (zoned && iso.atEnd()) {
      throw new BadValueException("without Z or an offset it is ambiguous");
    }
    int offset = iso.atEnd() ? 0 : iso.offsetSeconds();
    iso.requireEnd();
    if (!zoned && offset != 0) {
      throw new BadValueException("its offset would be lost; timestamptz takes offsets");
    }
    return fromNanos(day * MILLIS_PER_DAY - offset * 1000L, nanoOfDay);
  }

  private static long epochNanos(char[] text, int start, int end) throws BadValueException {
    long whole = NumberText.plain(text, start, end, 18, 0);
    if (whole != NumberText.NOT_PLAIN) {
      return whole * nanosPerUnit(whole);
    }
    BigDecimal value = NumberText.exact(text, start, end);
    long wholeDigits = (long) value.precision() - value.scale();
    if (wholeDigits < 1 || wholeDigits > 19 || value.signum() < 0) {
      throw noUnit();
    }
    // Nineteen digits that overflow a long turn negative, and so match no unit.
    BigDecimal scaled = value.multiply(BigDecimal.valueOf(nanosPerUnit(value.longValue())));
    try {
      return scaled.longValueExact();
    } catch (ArithmeticException e) {
      throw new BadValueException("it is finer than a nanosecond");
    }
  }

  private static long nanosPerUnit(long epoch) throws BadValueException {
    for (long perSecond = 1; perSecond <= NANOS_PER_SECOND; perSecond *= 1000) {
      if (epoch >= FIRST_SECOND * perSecond && epoch < END_SECOND * perSecond) {
        return NANOS_PER_SECOND / perSecond;
      }
    }
    throw noUnit();
  }

  private static BadValueException noUnit() {
    return new BadValueException(
        "as an epoch number it gives no year from 1990 to 2100 in s, ms, us or ns");
  }

  private static TimestampData fromNanos(long baseMillis, long nanos) {
    return TimestampData.fromEpochMillis(
        baseMillis + Math.floorDiv(nanos, NANOS_PER_MILLI), Math.floorMod(nanos, NANOS_PER_MILLI));
  }
}
