package io.tidewater.sinks.view;

import org.apache.flink.metrics.Gauge;

/** Is 1 from the start of a step that computes the whole view until its checkpoint is complete. */
final class RebuildGauge implements Gauge<Integer> {
  private static final long NONE = -1;
  private static final long NOT_TAKEN = Long.MAX_VALUE;

  private volatile long awaitedCheckpoint = NONE;

  void begin() {
    awaitedCheckpoint = NOT_TAKEN;
  }

  void onBarrier(long checkpoint) {
    if (awaitedCheckpoint == NOT_TAKEN) {
      awaitedCheckpoint = checkpoint;
    }
  }

  void onComplete(long checkpoint) {
    if (checkpoint >= awaitedCheckpoint) {
      awaitedCheckpoint = NONE;
    }
  }

  @Override
  public Integer getValue() {
    return awaitedCheckpoint == NONE ? 0 : 1;
  }
}
