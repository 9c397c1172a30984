package io.tidewater.operators.format.internal.text;

import static io.tidewater.operators.format.internal.text.IsoText.NANOS_PER_SECOND;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * A date and time as it was written, before a column's type has its say.
 *
 * @param day since 1970, within the range of an int
 * @param offset in seconds, or {@link #NO_OFFSET}
 */
record DayTime(long day, long nanoOfDay, int offset) {
  static final int NO_OFFSET = Integer.MIN_VALUE;

  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_DAY = SECONDS_PER_DAY * NANOS_PER_SECOND;

  /** More digits than any count in range has, on either side of the point. */
  private static final int COUNT_DIGITS = 25;

  /** Reads a number of units since the start of 1970 in UTC. */
  static DayTime ofCount(char[] text, int start, int end, Unit unit) throws BadValueException {
    long nanosPerUnit = nanosPer(unit);
    long whole = NumberText.plain(text, start, end, 18, 0);
    if (whole != NumberText.NOT_PLAIN) {
      return ofCount(whole, nanosPerUnit, 0);
    }
    BigDecimal count = NumberText.exact(text, start, end);
    if ((long) count.precision() - count.scale() > COUNT_DIGITS) {
      throw outOfRange();
    }
    BigDecimal nanos =
        count.scale() > COUNT_DIGITS
            ? count
            : count.multiply(BigDecimal.valueOf(nanosPerUnit)).stripTrailingZeros();
    if (nanos.scale() > 0) {
      throw new BadValueException("it is finer than a nanosecond");
    }
    BigDecimal[] parts = nanos.divideAndRemainder(BigDecimal.valueOf(NANOS_PER_DAY));
    if (parts[0].toBigInteger().bitLength() > Integer.SIZE) {
      throw outOfRange();
    }
    long rest = parts[1].longValue();
    return inUtc(
        parts[0].longValue() + Math.floorDiv(rest, NANOS_PER_DAY),
        Math.floorMod(rest, NANOS_PER_DAY));
  }

  /** A whole number of units since the start of 1970, on a clock with this offset. */
  static DayTime ofCount(long count, long nanosPerUnit, int offset) throws BadValueException {
    long perDay = NANOS_PER_DAY / nanosPerUnit;
    return new DayTime(
        requireDay(Math.floorDiv(count, perDay)),
        Math.floorMod(count, perDay) * nanosPerUnit,
        offset);
  }

  static long nanosPer(Unit unit) {
    return switch (unit) {
      case DAYS -> NANOS_PER_DAY;
      case SECONDS -> NANOS_PER_SECOND;
      case MILLIS -> 1_000_000;
      case MICROS -> 1000;
      case NANOS -> 1;
    };
  }

  static int requireDay(long day) throws BadValueException {
    if (day != (int) day) {
      throw outOfRange();
    }
    return (int) day;
  }

  static BadValueException outOfRange() {
    return new BadValueException("it is out of range");
  }

  boolean hasOffset() {
    return offset != NO_OFFSET;
  }

  /** The offset that the zone has when its clocks show this time. */
  int offsetAsLocalTimeIn(ZoneId zone) throws BadValueException {
    List<ZoneOffset> offsets =
        zone.getRules().getValidOffsets(LocalDateTime.ofEpochSecond(second(), 0, ZoneOffset.UTC));
    if (offsets.size() != 1) {
      throw new BadValueException(
          "clocks in its zone "
              + (offsets.isEmpty() ? "skip that time" : "show that time twice")
              + ", so it needs an offset");
    }
    return offsets.get(0).getTotalSeconds();
  }

  /** The offset that the zone has at this instant. */
  int offsetAsInstantIn(ZoneId zone) {
    return zone.getRules().getOffset(Instant.ofEpochSecond(second() - offset)).getTotalSeconds();
  }

  private long second() {
    return day * SECONDS_PER_DAY + nanoOfDay / NANOS_PER_SECOND;
  }

  private static DayTime inUtc(long day, long nanoOfDay) throws BadValueException {
    return new DayTime(requireDay(day), nanoOfDay, 0);
  }
}
