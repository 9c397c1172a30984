package io.tidewater.cli.sample;

import java.util.Locale;

/** What becomes of a record of a sample. */
enum SampleResult {
  ROW,
  DELETE,
  TRUNCATE,
  IGNORED,
  DEAD,
  STOP;

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
