package io.tidewater.streams.progress;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long one table of many goes without a commit while it only passes over the records of others.
 */
public final class PutOffCommits {
  /** It commits once both this many checkpoints and {@link #LEAST_TIME} have passed. */
  public static final int CHECKPOINTS = 10;

  /** See {@link #CHECKPOINTS}. */
  public static final Duration LEAST_TIME = Duration.ofMinutes(1);

  private PutOffCommits() {}

  /** The longest delay at this checkpoint interval. */
  public static Duration longest(Duration checkpointInterval) {
    return Collections.max(List.of(LEAST_TIME, checkpointInterval.multipliedBy(CHECKPOINTS)));
  }
}
