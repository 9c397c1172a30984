package io.tidewater.operators.rollup.internal;

import org.apache.flink.table.data.TimestampData;

/**
 * Windows are measured in epoch microseconds, as Iceberg's timestamps are; watermarks in millis.
 */
public final class Micros {
  private static final long IN_MILLI = 1000;

  private Micros() {}

  public static long of(TimestampData timestamp) {
    return timestamp.getMillisecond() * IN_MILLI + timestamp.getNanoOfMillisecond() / 1000;
  }

  /** The lowest and highest values stay so. */
  public static long ofMillis(long millis) {
    return Math.max(Long.MIN_VALUE / IN_MILLI, Math.min(Long.MAX_VALUE / IN_MILLI, millis))
        * IN_MILLI;
  }

  public static long ceilToMillis(long micros) {
    return -Math.floorDiv(-micros, IN_MILLI);
  }

  /** The watermark, given Flink's. */
  public static long ofFlinkWatermark(long complete) {
    return ofMillis(complete == Long.MAX_VALUE ? complete : complete + 1);
  }

  /** The Flink timer that fires when the watermark reaches this instant. */
  public static long timerFor(long micros) {
    return ceilToMillis(micros) - 1;
  }

  public static TimestampData toTimestamp(long micros) {
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, IN_MILLI), (int) Math.floorMod(micros, IN_MILLI) * 1000);
  }
}
