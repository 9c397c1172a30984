package io.tidewater.jobs.pipeline.yaml.values;

import java.time.Duration;
import java.util.Optional;

/** Durations as the pipeline file spells them, for the command line. */
public final class Durations {

  private Durations() {}

  /**
   * Empty unless the text is a number and a unit, such as {@code 20s}, within the file's limits.
   */
  public static Optional<Duration> parse(String text) {
    return Quantities.duration(text);
  }
}
