package io.tidewater.operators.decode;

import java.time.DateTimeException;
import java.time.LocalDate;

/** Reads the parts of an ISO 8601 date or time from left to right, without a formatter. */
final class IsoText {
  static final long NANOS_PER_SECOND = 1_000_000_000L;

  private static final int NANO_DIGITS = 9;

  private final char[] text;
  private final int end;
  private int position;

  IsoText(char[] text, int start, int end) {
    this.text = text;
    this.position = start;
    this.end = end;
  }

  /** A whole date, in days since 1970. */
  static int toDate(char[] text, int start, int end) throws BadValueException {
    IsoText iso = new IsoText(text, start, end);
    int day = iso.epochDay();
    iso.requireEnd();
    return day;
  }

  /** A whole time of day, in microseconds. */
  static long toTime(char[] text, int start, int end) throws BadValueException {
    IsoText iso = new IsoText(text, start, end);
    long nanos = iso.nanoOfDay();
    iso.requireEnd();
    requireWholeMicros(nanos);
    return nanos / 1000;
  }

  static void requireWholeMicros(long nanos) throws BadValueException {
    if (nanos % 1000 != 0) {
      throw new BadValueException("it is finer than a microsecond");
    }
  }

  int epochDay() throws BadValueException {
    int year = digits(4);
    require(skip('-'));
    int month = digits(2);
    require(skip('-'));
    int day = digits(2);
    try {
      return (int) LocalDate.of(year, month, day).toEpochDay();
    } catch (DateTimeException e) {
      throw new BadValueException("there is no such date");
    }
  }

  void requireTimeSeparator() throws BadValueException {
    require(skip('T') || skip(' ') || skip('t'));
  }

  long nanoOfDay() throws BadValueException {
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

  int offsetSeconds() throws BadValueException {
    if (skip('Z') || skip('z')) {
      return 0;
    }
    boolean negative = skip('-');
    require(negative || skip('+'));
    int hour = digits(2);
    boolean colons = skip(':');
    int minute = colons || !atEnd() ? digits(2) : 0;
    int second = colons && skip(':') ? digits(2) : 0;
    int offset = seconds(hour, minute, second, "there is no such offset");
    return negative ? -offset : offset;
  }

  boolean atEnd() {
    return position == end;
  }

  void requireEnd() throws BadValueException {
    require(atEnd());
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

  private static void require(boolean wellFormed) throws BadValueException {
    if (!wellFormed) {
      throw new BadValueException("it has another form");
    }
  }
}
