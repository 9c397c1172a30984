package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.values.ObjectFields;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.concurrent.TimeUnit;

/** Reads the times and numbers of an envelope. No reason quotes a value. */
public final class LogNumbers {
  private static final Instant END = Instant.parse("+10000-01-01T00:00:00Z");

  private LogNumbers() {}

  /** A field that counts these units since 1970, in epoch milliseconds. */
  public static long epochMillis(ObjectFields fields, String name, TimeUnit unit)
      throws BadValueException {
    long millis = unit.toMillis(orZero(fields, name));
    if (millis <= 0 || millis >= END.toEpochMilli()) {
      throw new BadValueException("it is missing, or not an epoch time from 1970 to 9999").at(name);
    }
    return millis;
  }

  /** A field with a date and a time, which are in the zone unless they have an offset. */
  public static Instant instant(ObjectFields fields, String name, ZoneId zone)
      throws BadValueException {
    try {
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parse(fields.text(name).replace(' ', 'T'));
      Instant instant =
          time.isSupported(ChronoField.INSTANT_SECONDS)
              ? Instant.from(time)
              : LocalDateTime.from(time).atZone(zone).toInstant();
      if (!instant.isBefore(Instant.EPOCH) && instant.isBefore(END)) {
        return instant;
      }
    } catch (DateTimeException e) {
      // Its message quotes the text.
    }
    throw new BadValueException(
            "it is missing, or not a time from 1970 to 9999 like 2026-03-02 09:47:00.000000")
        .at(name);
  }

  /** A field's whole number; 0 if it is absent, negative or no such number. */
  public static long orZero(ObjectFields fields, String name) {
    String text = fields.text(name);
    try {
      return text.isEmpty() ? 0 : Math.max(0, Long.parseLong(text));
    } catch (NumberFormatException e) {
      return 0;
    }
  }

  /**
   * Kafka's timestamp, or else this time. A backfill's record, whose epoch is negative, has none.
   */
  public static long sentAt(KafkaRecord record, long otherwise) {
    return record.epoch() < 0 || record.timestamp() <= 0 ? otherwise : record.timestamp();
  }

  /** A number that sorts by the second of a time, and within that mostly as the count does. */
  public static long tick(long epochMillis, long count) {
    int countBits = 24;
    return ((epochMillis / 1000) << countBits) | (count & ((1 << countBits) - 1));
  }

  /** Joined by dots, each behind a letter for its length, so that the text sorts as they do. */
  static String spell(long... numbers) {
    StringBuilder text = new StringBuilder(64);
    for (long number : numbers) {
      String digits = Long.toString(number);
      text.append(text.isEmpty() ? "" : ".")
          .append((char) ('a' + digits.length() - 1))
          .append(digits);
    }
    return text.toString();
  }
}
