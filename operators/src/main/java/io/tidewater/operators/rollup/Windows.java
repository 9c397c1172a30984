package io.tidewater.operators.rollup;

import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** How events fall into windows. A window includes its start, and not its end. */
public sealed interface Windows extends Serializable {

  /** The most windows that one event may belong to. */
  int MAX_OVERLAP = 10_000;

  /** Windows that follow each other without a gap or an overlap. */
  static Fixed tumbling(Duration size) {
    return new Fixed(size, size, null);
  }

  /**
   * Windows of one size, which start at each multiple of {@code every} since 1970.
   *
   * @param zone makes the days local ones, which may have 23 or 25 hours; null for UTC
   */
  record Fixed(Duration size, Duration every, @Nullable ZoneId zone) implements Windows {
    public Fixed {
      requireMillis(size);
      requireMillis(every);
      if (every.compareTo(size) > 0 || size.dividedBy(every) > MAX_OVERLAP) {
        throw new IllegalArgumentException(
            "Windows of %s must start from 1 to %d times in that span, not every %s"
                .formatted(size, MAX_OVERLAP, every));
      }
      if (zone != null && !(isDays(size) && isDays(every))) {
        throw new IllegalArgumentException("Only windows of whole days can follow a time zone");
      }
    }

    private static boolean isDays(Duration duration) {
      return duration.equals(Duration.ofDays(duration.toDays()));
    }
  }

  /** A window for each burst of a group's events, from the first to {@code gap} after the last. */
  record Sessions(Duration gap) implements Windows {
    public Sessions {
      requireMillis(gap);
    }
  }

  private static void requireMillis(Duration duration) {
    if (duration.toMillis() <= 0 || !duration.equals(Duration.ofMillis(duration.toMillis()))) {
      throw new IllegalArgumentException("Not a positive number of milliseconds: " + duration);
    }
  }
}
