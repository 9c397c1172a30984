package io.tidewater.operators.rollup;

/** An event whose windows repair has yet to recompute. Times are in microseconds. */
final class LateEvent {
  final String group;
  final long time;

  /** The live job left it out of the windows that were closed at this watermark. */
  final long judgedAt;

  /** A replayed event may still be on its way to the events table. */
  final boolean isReplayed;

  final int sidePartition;
  final long sideOffset;

  /** Windows that close at or before this have been recomputed. */
  long doneUpTo = Long.MIN_VALUE;

  /** There is nothing to do for it before the watermark reaches this. */
  long notBefore = Long.MIN_VALUE;

  boolean isDone;

  LateEvent(
      String group,
      long time,
      long judgedAt,
      boolean isReplayed,
      int sidePartition,
      long sideOffset) {
    this.group = group;
    this.time = time;
    this.judgedAt = judgedAt;
    this.isReplayed = isReplayed;
    this.sidePartition = sidePartition;
    this.sideOffset = sideOffset;
  }
}
