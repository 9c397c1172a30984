package io.tidewater.operators.source.internal;

/** How far a reader has come in one partition. Metrics read the offsets from another thread. */
public final class PartitionState {
  public final PartitionSplit start;
  final long limit;
  public volatile long offset;
  public volatile long end;
  public volatile boolean reported;
  public volatile boolean atGate;
  public volatile boolean waiting;
  public String memory;
  public int leaderEpoch;
  public long highest;
  public boolean moved;
  public boolean hadEvent;
  public boolean paused;

  public PartitionState(PartitionSplit start, long limit) {
    this.start = start;
    this.limit = limit;
    this.offset = start.offset();
    this.memory = start.memory();
    this.leaderEpoch = start.leaderEpoch();
    this.highest = start.highest();
    this.end = limit == Long.MAX_VALUE ? start.offset() : limit;
  }

  public PartitionSplit toSplit(long watermark) {
    return start
        .at(offset, highest, Math.max(watermark, start.watermark()))
        .remembering(memory)
        .inLeaderEpoch(leaderEpoch);
  }

  boolean hasLimit() {
    return limit != Long.MAX_VALUE;
  }

  public boolean isBehindLimit() {
    return !reported || (offset < limit && !atGate);
  }
}
