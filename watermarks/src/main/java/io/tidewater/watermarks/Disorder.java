package io.tidewater.watermarks;

import java.io.Serializable;
import java.time.Duration;
import java.util.StringJoiner;

/**
 * How far events arrive behind the highest event time of their partition. A bound at the 99th
 * percentile leaves about one event in a hundred late. Percentiles are at most a quarter too high.
 */
public final class Disorder implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int STEP_BITS = 2;
  private static final int STEPS = 1 << STEP_BITS;

  private final long[] counts = new long[Long.SIZE * STEPS];
  private long max;

  /** Counts an event that was so many milliseconds behind; 0 if it was in order. */
  public void record(long millis) {
    counts[bucket(millis)]++;
    max = Math.max(max, millis);
  }

  /** Counts the other's events too. */
  public void add(Disorder other) {
    for (int i = 0; i < counts.length; i++) {
      counts[i] += other.counts[i];
    }
    max = Math.max(max, other.max);
  }

  /** How far behind this share of the events, from 0 to 1, was at most. */
  public Duration percentile(double share) {
    long total = 0;
    for (long count : counts) {
      total += count;
    }
    long left = (long) Math.ceil(share * total);
    int bucket = 0;
    while (left > counts[bucket]) {
      left -= counts[bucket++];
    }
    return Duration.ofMillis(Math.min(max, highestIn(bucket)));
  }

  /** The furthest that any event was behind. */
  public Duration max() {
    return Duration.ofMillis(max);
  }

  /** The maximum, then each bucket in use with its count: {@code 1500,0:97,37:3}. */
  public String toText() {
    StringJoiner text = new StringJoiner(",").add(Long.toString(max));
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] > 0) {
        text.add(i + ":" + counts[i]);
      }
    }
    return text.toString();
  }

  /** Reads {@link #toText}; the empty text stands for no events. */
  public static Disorder fromText(String text) {
    Disorder disorder = new Disorder();
    if (!text.isEmpty()) {
      String[] fields = text.split("[,:]", -1);
      disorder.max = Long.parseLong(fields[0]);
      for (int i = 1; i < fields.length; i += 2) {
        disorder.counts[Integer.parseInt(fields[i])] = Long.parseLong(fields[i + 1]);
      }
    }
    return disorder;
  }

  /** Like a tiny floating-point number: the power of two, then the next two bits. */
  private static int bucket(long millis) {
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(millis) - STEP_BITS - 1);
    return shift * STEPS + (int) (millis >> shift);
  }

  private static long highestIn(int bucket) {
    int shift = Math.max(0, bucket / STEPS - 1);
    return ((bucket - shift * (long) STEPS + 1) << shift) - 1;
  }
}
