package io.tidewater.operators.late;

import io.tidewater.operators.source.Reading;
import java.io.Serializable;

/** Marks the rows that are to go to the repair topic. */
public interface LateMarker extends Serializable {
  /**
   * The reading, with a verdict if it needs one.
   *
   * @param complete Flink's watermark: the last millisecond that is complete
   */
  Reading mark(Reading reading, long complete);
}
