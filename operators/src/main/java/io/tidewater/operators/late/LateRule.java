package io.tidewater.operators.late;

import io.tidewater.operators.source.Lateness;
import java.io.Serializable;

/** Decides whether an event is late. */
public interface LateRule extends Serializable {

  /** An event is late if it is before the watermark. One exactly at it is on time. */
  LateRule BEHIND_WATERMARK =
      (eventTime, watermark) -> eventTime < watermark ? Lateness.LATE : Lateness.ON_TIME;

  /** Both are in epoch milliseconds. An event that is not before the watermark must be on time. */
  Lateness judge(long eventTime, long watermark);
}
