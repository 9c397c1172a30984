package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import java.nio.CharBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;

/** Reads the parts of an ISO 8601 date or time from left to right, without a formatter. */
final class IsoText {
  static final long NANOS_PER_SECOND = 1_000_000_000L;

  private static final int NANO_DIGITS = 9;
  private static final int YEAR_DIGITS = 9;

  private final char[] text;
  private final int end;
  private final boolean hasFormat;
  private int position;

  /** Whether the column has a {@code format} matters only to the wording of faults. */
  IsoText(char[] text, int start, int end, boolean hasFormat) {
    this.text = text;
    this.position = start;
    this.end = end;
    this.hasFormat = hasFormat;
  }

  static BadValueException anotherForm(boolean hasFormat) {
    return new BadValueException(
        hasFormat ? "it does not match format" : "it has another form; set format to read that");
  }

  /** The whole text, as a time of day. */
  DayTime time() throws BadValueException {
    return timeOn(0);
  }

  /** The whole text, as a date and a time of day. */
  DayTime dateAndTime(boolean timeIsOptional) throws BadValueException {
    int day = epochDay();
    if (timeIsOptional && atEnd()) {
      return new DayTime(day, 0, DayTime.NO_OFFSET);
    }
    require(skip('T') || skip(' ') || skip('t'));
    return timeOn(day);
  }

  private DayTime timeOn(int day) throws BadValueException {
    long nanoOfDay = nanoOfDay();
    int offset = atEnd() ? DayTime.NO_OFFSET : offsetSeconds();
    // Java adds the region in brackets, but the offset has settled the instant.
    require(atEnd() || (skip('[') && text[end - 1] == ']'));
    return new DayTime(day, nanoOfDay, offset);
  }

  private int epochDay() throws BadValueException {
    int year = year();
    require(skip('-'));
    int month = digits(2);
    require(skip('-'));
    int day = digits(2);
    if (year == 0 && month == 0 && day == 0) {
      throw new BadValueException(
          "there is no such date; have MySQL's zero date sent as null, or read it as a string");
    }
    try {
      return DayTime.requireDay(LocalDate.of(year, month, day).toEpochDay());
    } catch (DateTimeException e) {
      throw new BadValueException("there is no such date");
    }
  }

  /** Only a year with a sign may have more than four digits. */
  private int year() throws BadValueException {
    boolean negative = skip('-');
    boolean signed = negative || skip('+');
    int year = digits(4);
    for (int count = 4; signed && count < YEAR_DIGITS && atDigit(); count++) {
      year = year * 10 + digits(1);
    }
    return negative ? -year : year;
  }

  private long nanoOfDay() throws BadValueException {
    int hour = digits(2);
    require(skip(':'));
    int minute = digits(2);
    int second = 0;
    int nano = 0;
    if (skip(':')) {
      second = digits(2);
      nano = skip('.') || skip(',') ? fraction() : 0;
    }
    return seconds(hour, minute, second, "there is no such time of day") * NANOS_PER_SECOND + nano;
  }

  private int offsetSeconds() throws BadValueException {
    skip(' ');
    if (skip('Z') || skip('z') || skip("UTC") || skip("GMT")) {
      return 0;
    }
    boolean negative = skip('-');
    require(negative || skip('+'));
    int hour = digits(2);
    boolean colons = skip(':');
    int minute = colons || atDigit() ? digits(2) : 0;
    int second = colons && skip(':') ? digits(2) : 0;
    int offset = seconds(hour, minute, second, "there is no such offset");
    return negative ? -offset : offset;
  }

  private boolean atEnd() {
    return position == end;
  }

  private static int seconds(int hour, int minute, int second, String fault)
      throws BadValueException {
    if (hour > 23 || minute > 59 || second > 59) {
      throw new BadValueException(fault);
    }
    return hour * 3600 + minute * 60 + second;
  }

  private int fraction() throws BadValueException {
    require(atDigit());
    int nano = 0;
    for (int i = 0; i < NANO_DIGITS; i++) {
      nano = nano * 10 + (atDigit() ? text[position++] - '0' : 0);
    }
    while (atDigit()) {
      if (text[position++] != '0') {
        throw new BadValueException("it is finer than a nanosecond");
      }
    }
    return nano;
  }

  private int digits(int count) throws BadValueException {
    int value = 0;
    for (int i = 0; i < count; i++) {
      require(atDigit());
      value = value * 10 + (text[position++] - '0');
    }
    return value;
  }

  private boolean atDigit() {
    return position < end && text[position] >= '0' && text[position] <= '9';
  }

  private boolean skip(char expected) {
    if (position < end && text[position] == expected) {
      position++;
      return true;
    }
    return false;
  }

  private boolean skip(String expected) {
    int length = expected.length();
    if (end - position >= length
        && expected.contentEquals(CharBuffer.wrap(text, position, length))) {
      position += length;
      return true;
    }
    return false;
  }

  private void require(boolean wellFormed) throws BadValueException {
    if (!wellFormed) {
      throw anotherForm(hasFormat);
    }
  }
}
