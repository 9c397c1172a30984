package io.tidewater.jobs.pipeline.yaml.values;

import io.tidewater.jobs.pipeline.InputException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Reads the instants of a command line. */
public final class Instants {
  private static final int LAST_YEAR = 9999;

  private Instants() {}

  /** Throws an {@link InputException} that names the option. */
  public static Instant of(String option, String text) {
    return parse(text)
        .orElseThrow(
            () ->
                new InputException(
                    "%s takes an instant with its zone, such as 2026-03-02T10:00:00Z, not '%s'."
                        .formatted(option, text)));
  }

  /** Empty unless it has a zone, and a year of four digits. */
  public static Optional<Instant> parse(String text) {
    try {
      return Optional.of(OffsetDateTime.parse(text))
          .filter(time -> time.getYear() >= 0 && time.getYear() <= LAST_YEAR)
          .map(OffsetDateTime::toInstant);
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
