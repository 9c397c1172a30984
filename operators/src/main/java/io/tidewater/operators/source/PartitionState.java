package io.tidewater.operators.source;

import io.tidewater.watermarks.PartitionWatermark;

/** How far a reader has come in one partition. Metrics read the offsets from another thread. */
final class PartitionState {
  final PartitionSplit start;
  final long limit;
  final PartitionWatermark watermark;
  volatile long offset;
  volatile long end;
  volatile boolean reported;

  PartitionState(PartitionSplit start, SourceSettings settings) {
    this.start = start;
    this.limit = settings.limit(start.topicPartition());
    this.watermark = new PartitionWatermark(settings.watermarks(), start.watermark());
    this.offset = start.offset();
    this.end = limit == Long.MAX_VALUE ? start.offset() : limit;
  }

  PartitionSplit toSplit() {
    return start.at(offset, watermark.watermark());
  }

  long lag() {
    return Math.max(0, Math.min(end, limit) - offset);
  }

  boolean isBehindLimit() {
    return !reported || offset < limit;
  }
}
