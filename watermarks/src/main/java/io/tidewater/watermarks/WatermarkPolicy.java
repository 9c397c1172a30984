package io.tidewater.watermarks;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How event time moves. Times are in epoch milliseconds. A watermark here is the first instant that
 * is not complete, so an event exactly at it is on time; Flink's own is one less.
 *
 * @param outOfOrderness how far a partition's watermark stays behind its highest event time
 * @param idleAfter for how long a partition with nothing to read still holds time back
 * @param followsClock whether time follows the clock while every partition is idle
 * @param maxDrift how far a partition may be read ahead of the slowest; null for no limit
 */
public record WatermarkPolicy(
    Duration outOfOrderness, Duration idleAfter, boolean followsClock, @Nullable Duration maxDrift)
    implements Serializable {

  /** The event time or watermark of something that has had no event. */
  public static final long NONE = Long.MIN_VALUE;

  /** Allows events to be 20 seconds out of order, and takes a partition for idle after a minute. */
  public static final WatermarkPolicy DEFAULT =
      new WatermarkPolicy(Duration.ofSeconds(20), Duration.ofMinutes(1));

  public WatermarkPolicy {
    if (outOfOrderness.isNegative()
        || idleAfter.isNegative()
        || (maxDrift != null && maxDrift.isNegative())) {
      throw new IllegalArgumentException(
          "Out-of-orderness (%s), idle time (%s) and drift (%s) may not be negative"
              .formatted(outOfOrderness, idleAfter, maxDrift));
    }
  }

  /** A policy that neither follows the clock nor aligns partitions. */
  public WatermarkPolicy(Duration outOfOrderness, Duration idleAfter) {
    this(outOfOrderness, idleAfter, false, null);
  }

  /** The watermark of a partition whose highest event time is this. */
  public long watermarkAt(long highest) {
    long bound = outOfOrderness.toMillis();
    return highest <= NONE + bound ? NONE : highest - bound;
  }
}
