package io.tidewater.watermarks;

import java.io.Serializable;
import java.time.Duration;

/**
 * How event time moves in each partition.
 *
 * @param outOfOrderness how far the watermark stays behind the highest event time
 * @param idleAfter for how long a partition with nothing to read still holds time back
 */
public record WatermarkPolicy(Duration outOfOrderness, Duration idleAfter) implements Serializable {

  public WatermarkPolicy {
    if (outOfOrderness.isNegative() || idleAfter.isNegative()) {
      throw new IllegalArgumentException(
          "Out-of-orderness (%s) and idle time (%s) may not be negative"
              .formatted(outOfOrderness, idleAfter));
    }
  }
}
