package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Reads a date, time or timestamp from ISO 8601, another form with one meaning, a column's pattern,
 * or a number.
 */
public final class TimeText {
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final long MILLIS_PER_DAY = 86_400_000L;

  // Iceberg stores microseconds or nanoseconds in a long.
  private static final long END_MILLI = Long.MAX_VALUE / 1000;
  private static final TimestampData FIRST_NANO = fromNanos(0, Long.MIN_VALUE);
  private static final TimestampData LAST_NANO = fromNanos(0, Long.MAX_VALUE);

  private final Simple type;
  private final @Nullable PatternText pattern;
  private final @Nullable Unit unit;
  private final @Nullable ZoneId zone;

  /** For a column of a date, time or timestamp type. */
  public TimeText(Simple type, ColumnOptions options) {
    this.type = type;
    this.pattern = options.format() == null ? null : new PatternText(options.format(), type);
    this.unit = options.unit();
    this.zone = options.zone();
    if (pattern != null && unit != null && pattern.looksLikeNumber()) {
      throw new IllegalArgumentException("format and unit both read numbers; keep one of them");
    }
  }

  /** The column's value for a typed date, time or timestamp, which counts from 1970 or midnight. */
  public Object ofClock(long count, TimeUnit counted, boolean isUtc) throws BadValueException {
    return valueOf(DayTime.ofCount(count, counted.toNanos(1), isUtc ? 0 : DayTime.NO_OFFSET));
  }

  /**
   * The column's value for a plain number. Null if neither the column nor its size gives a unit.
   */
  public @Nullable Object ofCount(long count) throws BadValueException {
    Unit counted = unit == null && type.isTimestamp() ? EpochUnits.of(count) : unit;
    return counted == null ? null : valueOf(DayTime.ofCount(count, DayTime.nanosPer(counted), 0));
  }

  /** The column's value for a text. */
  Object parse(char[] text, int start, int end) throws BadValueException {
    DayTime written = read(text, start, end);
    if (type == Simple.TIME && written.hasOffset() && !NumberText.isNumber(text, start, end)) {
      throw new BadValueException("its offset would be lost");
    }
    return valueOf(written);
  }

  private Object valueOf(DayTime written) throws BadValueException {
    if (type == Simple.DATE) {
      return toDate(written);
    }
    return type == Simple.TIME ? toTime(written) : toTimestamp(written);
  }

  /** In days since 1970. */
  private static int toDate(DayTime written) throws BadValueException {
    if (written.nanoOfDay() != 0) {
      throw new BadValueException("its time of day would be lost");
    }
    return (int) written.day();
  }

  /** In microseconds since midnight. */
  private static long toTime(DayTime written) throws BadValueException {
    if (written.day() != 0) {
      throw new BadValueException("there is no such time of day");
    }
    requireWholeMicros(written.nanoOfDay());
    return written.nanoOfDay() / 1000;
  }

  private TimestampData toTimestamp(DayTime written) throws BadValueException {
    TimestampData value =
        fromNanos(written.day() * MILLIS_PER_DAY - shift(written) * 1000L, written.nanoOfDay());
    if (type == Simple.TIMESTAMP_NS || type == Simple.TIMESTAMPTZ_NS) {
      if (value.compareTo(FIRST_NANO) < 0 || value.compareTo(LAST_NANO) > 0) {
        throw new BadValueException("nanosecond timestamps reach only from 1677 to 2262");
      }
    } else if (value.getMillisecond() < -END_MILLI || value.getMillisecond() >= END_MILLI) {
      throw DayTime.outOfRange();
    } else {
      requireWholeMicros(written.nanoOfDay());
    }
    return value;
  }

  /** The seconds by which the written time is ahead of the one to store. */
  private int shift(DayTime written) throws BadValueException {
    if (type == Simple.TIMESTAMPTZ || type == Simple.TIMESTAMPTZ_NS) {
      if (written.hasOffset()) {
        return written.offset();
      }
      if (zone == null) {
        throw new BadValueException("without Z or an offset it is ambiguous; set zone");
      }
      return written.offsetAsLocalTimeIn(zone);
    }
    if (!written.hasOffset()) {
      return 0;
    }
    if (zone == null && written.offset() != 0) {
      throw new BadValueException(
          "its offset would be lost; use timestamptz, or set zone to convert it");
    }
    return zone == null ? 0 : written.offset() - written.offsetAsInstantIn(zone);
  }

  private DayTime read(char[] text, int start, int end) throws BadValueException {
    DayTime byPattern = pattern == null ? null : pattern.parse(text, start, end);
    if (byPattern != null) {
      return byPattern;
    }
    if (NumberText.isNumber(text, start, end)) {
      return DayTime.ofCount(text, start, end, unit != null ? unit : onlyUnit(text, start, end));
    }
    try {
      return readIso(text, start, end);
    } catch (BadValueException fault) {
      // A column with a pattern has said how it is written.
      if (pattern != null) {
        throw fault;
      }
      String written = new String(text, start, end - start);
      char[] iso =
          (type == Simple.TIME ? WrittenDates.timeToIso(written) : WrittenDates.dateToIso(written))
              .orElseThrow(() -> fault)
              .toCharArray();
      return readIso(iso, 0, iso.length);
    }
  }

  private DayTime readIso(char[] text, int start, int end) throws BadValueException {
    IsoText iso = new IsoText(text, start, end, pattern != null);
    return type == Simple.TIME ? iso.time() : iso.dateAndTime(type == Simple.DATE);
  }

  /** The one unit that a number can have. */
  private Unit onlyUnit(char[] text, int start, int end) throws BadValueException {
    if (pattern != null) {
      throw IsoText.anotherForm(true);
    }
    if (type == Simple.DATE || type == Simple.TIME) {
      throw new BadValueException(
          "a number is ambiguous; set unit, such as "
              + (type == Simple.DATE ? "days" : "micros")
              + " for Debezium's, or format");
    }
    Unit bySize = EpochUnits.of(wholePart(text, start, end));
    if (bySize != null) {
      return bySize;
    }
    throw new BadValueException(
        "as an epoch number it gives no year from 1990 to 2100 in s, ms, us or ns; set unit");
  }

  /** Negative for a number that is far too small or large. */
  private static long wholePart(char[] text, int start, int end) throws BadValueException {
    long whole = NumberText.plain(text, start, end, 18, 0);
    if (whole != NumberText.NOT_PLAIN) {
      return whole;
    }
    BigDecimal value = NumberText.exact(text, start, end);
    long digits = (long) value.precision() - value.scale();
    // Nineteen digits that overflow a long turn negative too.
    return digits < 1 || digits > 19 || value.signum() < 0 ? -1 : value.longValue();
  }

  private static void requireWholeMicros(long nanos) throws BadValueException {
    if (nanos % 1000 != 0) {
      throw new BadValueException("it is finer than a microsecond");
    }
  }

  private static TimestampData fromNanos(long baseMillis, long nanos) {
    return TimestampData.fromEpochMillis(
        baseMillis + Math.floorDiv(nanos, NANOS_PER_MILLI), Math.floorMod(nanos, NANOS_PER_MILLI));
  }
}
