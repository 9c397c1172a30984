package io.tidewater.cli.init.columns;

import java.util.Arrays;

/**
 * How far a sample's events are behind the latest one before them.
 *
 * @param usualMillis what 99 in 100 events stay within
 */
record SampleDisorder(int events, int behind, long usualMillis, long worstMillis) {
  private static final long SECOND = 1000;
  private static final long MINUTE = 60 * SECOND;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;
  private static final long DEFAULT_BOUND = 20 * SECOND;
  private static final long LONGEST_DURATION = 36_500 * DAY;

  static SampleDisorder of(long[] millis) {
    var lags = new long[millis.length];
    long latest = Long.MIN_VALUE;
    for (int i = 0; i < millis.length; i++) {
      latest = Math.max(latest, millis[i]);
      lags[i] = latest - millis[i];
    }
    Arrays.sort(lags);
    int last = lags.length - 1;
    int behind = (int) Arrays.stream(lags).filter(lag -> lag > 0).count();
    return new SampleDisorder(lags.length, behind, lags[last - lags.length / 100], lags[last]);
  }

  /** The value for {@code out-of-orderness}. */
  String bound() {
    long covered = hasOutliers() ? usualMillis : worstMillis;
    return roundedUp(Math.min(Math.max(covered, DEFAULT_BOUND), LONGEST_DURATION));
  }

  String explanation() {
    if (behind == 0) {
      return "The sample is in order, so this is the default.";
    }
    return "Out of order: %s of %s records, the worst by up to %s. %s"
        .formatted(
            behind,
            events,
            roundedUp(worstMillis),
            hasOutliers()
                ? "This covers 99 in 100; the few that are far behind would be late."
                : "With this, none would be late; with less, the table is complete sooner.");
  }

  private boolean hasOutliers() {
    return worstMillis > 10 * Math.max(usualMillis, DEFAULT_BOUND);
  }

  private static String roundedUp(long millis) {
    if (millis >= 2 * DAY) {
      return ceiling(millis, DAY) + "d";
    }
    if (millis >= 2 * HOUR) {
      return ceiling(millis, HOUR) + "h";
    }
    return millis >= 2 * MINUTE ? ceiling(millis, MINUTE) + "m" : ceiling(millis, SECOND) + "s";
  }

  private static long ceiling(long millis, long unit) {
    return (millis + unit - 1) / unit;
  }
}
