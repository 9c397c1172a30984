package io.tidewater.sinks.internal;

import java.security.SecureRandom;
import java.util.Locale;

/** Short ids that are safe in file names. */
public final class RandomIds {
  private static final int TIME_CHARACTERS = 9;
  private static final SecureRandom RANDOM = new SecureRandom();

  private RandomIds() {}

  /** An id that also tells when it was made. */
  public static String timed() {
    return String.format(
                Locale.ROOT,
                "%" + TIME_CHARACTERS + "s",
                Long.toString(System.currentTimeMillis(), Character.MAX_RADIX))
            .replace(' ', '0')
        + next();
  }

  /** When a {@link #timed} id was made, in epoch milliseconds. */
  public static long timeOf(String id) {
    return Long.parseLong(
        id.substring(0, Math.min(id.length(), TIME_CHARACTERS)), Character.MAX_RADIX);
  }

  /** 64 random bits as digits and lower-case letters. */
  public static String next() {
    return Long.toUnsignedString(RANDOM.nextLong(), Character.MAX_RADIX);
  }
}
