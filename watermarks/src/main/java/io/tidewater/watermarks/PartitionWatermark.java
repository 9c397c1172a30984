package io.tidewater.watermarks;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * The watermark of one partition, for a source reader that knows whether the partition has more to
 * read: the highest event time minus the bound. An event exactly at the watermark is on time, so
 * Flink, whose watermarks include their millisecond, is told one less.
 */
public final class PartitionWatermark {

  /** The watermark before any event. */
  public static final long NONE = Long.MIN_VALUE;

  private final WatermarkPolicy policy;
  private long watermark;
  private long published = NONE;
  private boolean idle;
  private boolean quiet;
  private long quietSinceNanos;

  /** Starts from a watermark that was reached before, or from {@link #NONE}. */
  public PartitionWatermark(WatermarkPolicy policy, long reached) {
    this.policy = policy;
    this.watermark = reached;
  }

  /** In epoch milliseconds. It never goes back. */
  public long watermark() {
    return watermark;
  }

  /** Takes an event's time, in epoch milliseconds. */
  public void observe(long eventTime) {
    long bound = policy.outOfOrderness().toMillis();
    if (eventTime > NONE + 1 + bound) {
      watermark = Math.max(watermark, eventTime - bound);
    }
    quiet = false;
  }

  /** Tells Flink the watermark of a partition that has more to read, and so is not idle. */
  public void publishBusy(WatermarkOutput output) {
    quiet = false;
    publish(output, false);
  }

  /**
   * Tells Flink the watermark of a partition that has been read to its end. It turns idle once that
   * has lasted, or at once if it has never had an event.
   */
  public void publishAtEnd(WatermarkOutput output, long nowNanos) {
    if (!quiet) {
      quiet = true;
      quietSinceNanos = nowNanos;
    }
    Duration quietFor = Duration.ofNanos(nowNanos - quietSinceNanos);
    publish(output, watermark == NONE || quietFor.compareTo(policy.idleAfter()) >= 0);
  }

  /** Tells Flink that the partition has never had a record, and so holds nothing back. */
  public void publishEmpty(WatermarkOutput output) {
    publish(output, true);
  }

  private void publish(WatermarkOutput output, boolean nowIdle) {
    if (watermark > published) {
      published = watermark;
      idle = false;
      output.emitWatermark(new Watermark(watermark - 1));
    }
    if (nowIdle && !idle) {
      output.markIdle();
    } else if (!nowIdle && idle) {
      output.markActive();
    }
    idle = nowIdle;
  }
}
