package io.tidewater.jobs.publish;

import java.util.Locale;

/** The kinds of check. */
public enum CheckKind {
  DEAD_SHARE,
  NULL_SHARE,
  ROW_COUNT,
  /** The only one whose failure later data can cure. */
  FRESHNESS;

  /** Such as {@code null-share}. Tables store it. */
  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
