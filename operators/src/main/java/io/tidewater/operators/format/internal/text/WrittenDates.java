package io.tidewater.operators.format.internal.text;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Month;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Respells in ISO 8601 the dates and times that have one meaning only: the year has four digits,
 * and either comes first or stands beside a month's English name. {@code 25/03/2026} is not among
 * them, since its neighbour {@code 02/03/2026} has two.
 */
public final class WrittenDates {
  private static final int LONGEST_TEXT = 100;
  private static final int SHORTEST_NAME = 3;

  private static final String WEEKDAY =
      "(?:(?<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\\.?,? +)?";
  private static final String YEAR = "(?<year>\\d{4})";
  private static final String NAME = "(?<month>[a-z]{3,9})\\.?";
  private static final String DAY = "(?<day>\\d{1,2})(?:st|nd|rd|th)?";
  private static final String AND_TIME = "(?:(?:t|:|,? +(?:at )?)(?<time>\\d.*))?";

  private static final List<Pattern> DATES =
      List.of(
          pattern(WEEKDAY + YEAR + "(?<mark>[-/.])(?<month>\\d{1,2})\\k<mark>" + DAY + AND_TIME),
          pattern(WEEKDAY + YEAR + "[-/ ]" + NAME + "[-/ ]" + DAY + AND_TIME),
          pattern(WEEKDAY + DAY + "\\.?[-/ ]?(?:of )?" + NAME + ",?[-/ ]?" + YEAR + AND_TIME),
          pattern(WEEKDAY + NAME + "[-/ ] ?" + DAY + "(?:, ?|[-/ ] ?)" + YEAR + AND_TIME),
          // As C and Java print them.
          pattern(WEEKDAY + NAME + " +" + DAY + " (?<time>\\d+:.*) " + YEAR),
          // ISO 8601's basic form. Its date alone could be a count.
          pattern(WEEKDAY + YEAR + "(?<month>\\d\\d)(?<day>\\d\\d)t(?<time>\\d.*)"));

  private static final String FRACTION = "(?<fraction>[.,]\\d+)?";
  private static final String ZONE =
      " ?(?:(?:utc|gmt)?(?<offset>[-+]\\d\\d(?::?\\d\\d)?)(?: \\([a-z ]+\\))?|(?<utc>z|utc|gmt))?";
  private static final List<Pattern> TIMES =
      List.of(
          pattern(
              "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)"
                  + FRACTION
                  + ")?(?:\\h?(?<half>[ap])\\.?m\\.?)?"
                  + ZONE),
          pattern(
              "(?<hour>\\d\\d)(?<minute>\\d\\d)(?<second>\\d\\d)" + FRACTION + "(?<half>)" + ZONE));

  private WrittenDates() {}

  /** A date with or without a time, which may not exist. Empty if the text has no such form. */
  public static Optional<String> dateToIso(String text) {
    for (Pattern form : text.length() > LONGEST_TEXT ? List.<Pattern>of() : DATES) {
      Matcher parts = form.matcher(text);
      if (parts.matches()) {
        String time = parts.group("time");
        return date(parts)
            .flatMap(
                date ->
                    time == null
                        ? Optional.of(date)
                        : timeToIso(time).map(iso -> date + "T" + iso));
      }
    }
    return Optional.empty();
  }

  /** The same for a time of day. */
  public static Optional<String> timeToIso(String text) {
    for (Pattern form : text.length() > LONGEST_TEXT ? List.<Pattern>of() : TIMES) {
      Matcher parts = form.matcher(text);
      if (parts.matches()) {
        return time(parts);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> date(Matcher parts) {
    String name = parts.group("month");
    int year = Integer.parseInt(parts.group("year"));
    int month = Character.isDigit(name.charAt(0)) ? Integer.parseInt(name) : month(name);
    int day = Integer.parseInt(parts.group("day"));
    return month < 0 || !isOn(parts.group("weekday"), year, month, day)
        ? Optional.empty()
        : Optional.of(String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day));
  }

  private static int month(String name) {
    return Arrays.stream(Month.values())
        .filter(month -> isShortFor(month.name(), name))
        .mapToInt(Month::getValue)
        .findFirst()
        .orElse(-1);
  }

  /** A weekday that contradicts its date gives the text two meanings. */
  private static boolean isOn(@Nullable String weekday, int year, int month, int day) {
    try {
      DayOfWeek actual = LocalDate.of(year, month, day).getDayOfWeek();
      return weekday == null || isShortFor(actual.name(), weekday);
    } catch (DateTimeException noSuchDate) {
      // The reader of ISO 8601 says so.
      return true;
    }
  }

  private static boolean isShortFor(String whole, String name) {
    return name.length() >= SHORTEST_NAME && whole.regionMatches(true, 0, name, 0, name.length());
  }

  private static Optional<String> time(Matcher parts) {
    int hour = Integer.parseInt(parts.group("hour"));
    String half = text(parts, "half", "");
    if (!half.isEmpty()) {
      if (hour < 1 || hour > 12) {
        return Optional.empty();
      }
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    return Optional.of(
        String.format(
            Locale.ROOT,
            "%02d:%s:%s%s%s",
            hour,
            parts.group("minute"),
            text(parts, "second", "00"),
            text(parts, "fraction", ""),
            parts.group("utc") == null ? text(parts, "offset", "") : "Z"));
  }

  private static String text(Matcher parts, String group, String absent) {
    String text = parts.group(group);
    return text == null ? absent : text;
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }
}
