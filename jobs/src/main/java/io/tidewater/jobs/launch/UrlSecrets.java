package io.tidewater.jobs.launch;

import java.util.regex.Pattern;

/** Hides the credentials that URLs carry, which libraries repeat in their errors. */
public final class UrlSecrets {
  /** Matches the user part of a URL, and the value of a parameter that is named like a secret. */
  public static final Pattern PATTERN =
      Pattern.compile(
          // The first lookbehind is only for speed: it rules out most positions cheaply.
          "(?<=[/=])(?:"
              + "(?<=://)[^/\\s]+(?=@)"
              + "|(?<=://)[^/\\s:]+:(?!\\d+/)[^@\\s]+(?=@)"
              + "|(?<=(?:password|passwd|pwd|secret|token|credential|signature|[_-]key|apikey)=)"
              + "[^&;\\s]+)",
          Pattern.CASE_INSENSITIVE);

  /** What stands in a secret's place. */
  public static final String MASK = "***";

  private UrlSecrets() {}

  /** The text with its secrets masked. */
  public static String hide(String text) {
    return PATTERN.matcher(text).replaceAll(MASK);
  }
}
