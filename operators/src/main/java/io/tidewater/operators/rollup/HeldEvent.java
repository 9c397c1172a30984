package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.Recomputation.Origin;
import org.jspecify.annotations.Nullable;

/** An event whose windows repair has yet to recompute. Times are in microseconds. */
final class HeldEvent {
  final String group;
  final long time;

  /** The live job left it out of the windows that were closed at this watermark. */
  final long judgedAt;

  /** Present unless the event is sure to be stored: a replayed one may still be on its way. */
  final @Nullable Origin origin;

  final int sidePartition;
  final long sideOffset;

  /** Windows that close at or before this have been recomputed. */
  long doneUpTo = Long.MIN_VALUE;

  /** There is nothing to do for it before the watermark reaches this. */
  long notBefore = Long.MIN_VALUE;

  boolean isDone;

  HeldEvent(
      String group,
      long time,
      long judgedAt,
      @Nullable Origin origin,
      int sidePartition,
      long sideOffset) {
    this.group = group;
    this.time = time;
    this.judgedAt = judgedAt;
    this.origin = origin;
    this.sidePartition = sidePartition;
    this.sideOffset = sideOffset;
  }
}
