package io.tidewater.operators.source;

import java.io.Serializable;

/** Says how far time must move for every open window to close. */
public interface Drain extends Serializable {

  /**
   * The watermark at which the last window of an event at this time closes, in epoch milliseconds.
   * Either may be {@code WatermarkPolicy.NONE}.
   */
  long watermarkAfter(long highestEventTime);
}
