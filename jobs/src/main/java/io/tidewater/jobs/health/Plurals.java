package io.tidewater.jobs.health;

import java.util.Locale;

/** Writes a number with the right form of the words that follow it. */
public final class Plurals {
  private Plurals() {}

  /** For a noun whose plural adds an s: {@code 1 snapshot} or {@code 1,200 snapshots}. */
  public static String count(long number, String noun) {
    return count(number, noun, noun + "s");
  }

  /** For other words: {@code 1 file is} or {@code 2 files are}. */
  public static String count(long number, String singular, String plural) {
    return String.format(Locale.ROOT, "%,d %s", number, number == 1 ? singular : plural);
  }
}
