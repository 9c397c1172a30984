package io.tidewater.sinks.internal.changes;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;

/** A set of epoch milliseconds, which is never changed. A null time counts as the lowest. */
public final class TimeRanges {
  public static final long NULL_TIME = Long.MIN_VALUE;
  public static final TimeRanges NONE = new TimeRanges(new long[0]);
  public static final TimeRanges ALL = between(NULL_TIME, Long.MAX_VALUE);

  /** In order, each range's start and its exclusive end. */
  private final long[] edges;

  public TimeRanges(long[] edges) {
    this.edges = edges;
  }

  private interface Rule {
    boolean has(boolean isInOne, boolean isInOther);
  }

  public static TimeRanges between(long start, long end) {
    return new TimeRanges(new long[] {start, end});
  }

  public long[] edges() {
    return edges;
  }

  public boolean isEmpty() {
    return edges.length == 0;
  }

  public boolean isAll() {
    return Arrays.equals(edges, ALL.edges);
  }

  public boolean has(long time) {
    int found = Arrays.binarySearch(edges, time);
    return (found >= 0 ? found + 1 : -found - 1) % 2 == 1;
  }

  /** Whether it has any time from the first to the last, inclusive. */
  public boolean meets(long first, long last) {
    int found = Arrays.binarySearch(edges, first);
    int next = found >= 0 ? found + 1 : -found - 1;
    return next % 2 == 1 || (next < edges.length && edges[next] <= last);
  }

  public TimeRanges or(TimeRanges other) {
    return combine(other, (one, two) -> one || two);
  }

  public TimeRanges and(TimeRanges other) {
    return combine(other, (one, two) -> one && two);
  }

  public TimeRanges without(TimeRanges other) {
    return combine(other, (one, two) -> one && !two);
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(edges.length);
    for (long edge : edges) {
      out.writeLong(edge);
    }
  }

  static TimeRanges read(DataInput in) throws IOException {
    long[] edges = new long[in.readInt()];
    for (int i = 0; i < edges.length; i++) {
      edges[i] = in.readLong();
    }
    return new TimeRanges(edges);
  }

  private TimeRanges combine(TimeRanges other, Rule rule) {
    LongStream.Builder result = LongStream.builder();
    boolean isInside = false;
    for (long edge :
        LongStream.concat(Arrays.stream(edges), Arrays.stream(other.edges)).sorted().toArray()) {
      if (rule.has(has(edge), other.has(edge)) != isInside) {
        isInside = !isInside;
        result.add(edge);
      }
    }
    return new TimeRanges(result.build().toArray());
  }
}
