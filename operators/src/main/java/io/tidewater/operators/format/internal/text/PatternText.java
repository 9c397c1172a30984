package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads dates and times by a column's {@code format}. Only such columns pay for a formatter. */
final class PatternText {
  private static final int LONGEST_TEXT = 200;
  private static final ZonedDateTime SAMPLE =
      ZonedDateTime.of(2026, 3, 2, 21, 47, 58, 0, ZoneId.of("UTC"));

  private final DateTimeFormatter formatter;
  private final Simple type;
  private final boolean hasZoneNames;

  /** Refuses, with an {@link IllegalArgumentException}, a pattern that cannot give the type. */
  PatternText(String pattern, Simple type) {
    this.type = type;
    String letters = pattern.replaceAll("'[^']*'", "");
    this.hasZoneNames = letters.contains("z") || letters.contains("v");
    try {
      DateTimeFormatterBuilder builder =
          new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
      if (letters.contains("y")) {
        // A strict formatter takes yyyy only together with an era.
        builder.parseDefaulting(ChronoField.ERA, 1);
      }
      this.formatter = builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "format \"" + pattern + "\" is not a pattern like " + example() + ": " + e.getMessage(),
          e);
    }
    if (!readsItsOwnText()) {
      throw new IllegalArgumentException(
          "format \"%s\" does not give a whole %s; write one like %s, minding the letter case"
              .formatted(pattern, type.name().toLowerCase(Locale.ROOT), example()));
    }
  }

  /** Whether a text of this pattern could be taken for a number. */
  boolean looksLikeNumber() {
    char[] sample = formatter.format(SAMPLE).toCharArray();
    return NumberText.isNumber(sample, 0, sample.length);
  }

  /** Gives null if the text has another form. */
  @Nullable DayTime parse(char[] text, int start, int end) throws BadValueException {
    if (end - start > LONGEST_TEXT) {
      return null;
    }
    try {
      return toDayTime(formatter.parse(new String(text, start, end - start)));
    } catch (DateTimeException e) {
      if (e.getCause() == null) {
        return null;
      }
      throw new BadValueException("there is no such date or time");
    }
  }

  private boolean readsItsOwnText() {
    try {
      return toDayTime(formatter.parse(formatter.format(SAMPLE))) != null;
    } catch (DateTimeException | BadValueException e) {
      return false;
    }
  }

  private @Nullable DayTime toDayTime(TemporalAccessor parsed) throws BadValueException {
    LocalDate date = parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if ((date == null) != (type == Simple.TIME)
        || (time == null && (type != Simple.DATE || hasPartOfTime(parsed)))) {
      return null;
    }
    DayTime local =
        new DayTime(
            date == null ? 0 : DayTime.requireDay(date.toEpochDay()),
            time == null ? 0 : time.toNanoOfDay(),
            DayTime.NO_OFFSET);
    return new DayTime(local.day(), local.nanoOfDay(), offset(parsed, local));
  }

  private int offset(TemporalAccessor parsed, DayTime local) throws BadValueException {
    ZoneOffset offset = parsed.query(TemporalQueries.offset());
    if (offset != null) {
      return offset.getTotalSeconds();
    }
    ZoneId zone = parsed.query(TemporalQueries.zoneId());
    if (zone == null) {
      return DayTime.NO_OFFSET;
    }
    if (hasZoneNames && !zone.getRules().isFixedOffset()) {
      throw new BadValueException(
          "a zone's name is ambiguous; quote it as text in format, and set zone");
    }
    return local.offsetAsLocalTimeIn(zone);
  }

  private static boolean hasPartOfTime(TemporalAccessor parsed) {
    return Arrays.stream(ChronoField.values())
        .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field));
  }

  private String example() {
    return type == Simple.DATE
        ? "dd/MM/yyyy"
        : type == Simple.TIME ? "hh:mm:ss a" : "dd/MM/yyyy HH:mm:ss";
  }
}
