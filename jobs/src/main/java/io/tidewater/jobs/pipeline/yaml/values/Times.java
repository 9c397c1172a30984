package io.tidewater.jobs.pipeline.yaml.values;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.TreeSet;

/** Reads instants and time zones. */
public final class Times {
  private Times() {}

  /** An instant with its zone; any other text is reported as {@code notOne}. */
  public static Optional<Instant> instant(Value value, String notOne, String suggestion) {
    String text = value.text(suggestion).orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    try {
      OffsetDateTime time = OffsetDateTime.parse(text.replaceFirst(" ", "T"));
      if (time.toEpochSecond() >= 0 && time.getYear() <= 9999) {
        return Optional.of(time.toInstant());
      }
      value.rejectText("is not in the years 1970 to 9999", suggestion);
    } catch (DateTimeParseException e) {
      value.rejectText(notOne, suggestion);
    }
    return Optional.empty();
  }

  public static Optional<ZoneId> zone(Value value) {
    String example = Option.WINDOW_ZONE.example();
    Optional<String> text = value.text(example);
    try {
      return text.map(ZoneId::of);
    } catch (DateTimeException e) {
      value.rejectText(
          "is not a known time zone",
          Spelling.closest(text.orElseThrow(), new TreeSet<>(ZoneId.getAvailableZoneIds()))
              .map(Spelling::didYouMean)
              .orElse(example));
      return Optional.empty();
    }
  }
}
