package io.tidewater.sinks.internal;

import java.security.SecureRandom;

/** Short ids that are safe in file names. */
public final class RandomIds {
  private static final SecureRandom RANDOM = new SecureRandom();

  private RandomIds() {}

  /** 64 random bits as digits and lower-case letters. */
  public static String next() {
    return Long.toUnsignedString(RANDOM.nextLong(), Character.MAX_RADIX);
  }
}
