package io.tidewater.operators.source;

/** How far a reader has come in one partition. Metrics read the offsets from another thread. */
final class PartitionState {
  final PartitionSplit start;
  final long limit;
  volatile long offset;
  volatile long end;
  volatile boolean reported;
  volatile boolean atGate;
  volatile boolean waiting;
  String memory;
  int leaderEpoch;
  long highest;
  boolean moved;
  boolean hadEvent;
  boolean paused;

  PartitionState(PartitionSplit start, SourceSettings settings) {
    this.start = start;
    this.limit = settings.limit(start.topicPartition());
    this.offset = start.offset();
    this.memory = start.memory();
    this.leaderEpoch = start.leaderEpoch();
    this.highest = start.highest();
    this.end = limit == Long.MAX_VALUE ? start.offset() : limit;
  }

  PartitionSplit toSplit(long watermark) {
    return start
        .at(offset, highest, Math.max(watermark, start.watermark()))
        .remembering(memory)
        .inLeaderEpoch(leaderEpoch);
  }

  long lag() {
    return Math.max(0, Math.min(end, limit) - offset);
  }

  boolean isBehindLimit() {
    return !reported || (offset < limit && !atGate);
  }
}
