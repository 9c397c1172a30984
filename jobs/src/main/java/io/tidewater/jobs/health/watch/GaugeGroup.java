package io.tidewater.jobs.health.watch;

import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/**
 * Gauges whose values are read together from elsewhere. Flink cannot take a gauge back, so one that
 * is no longer known is NaN. That goes by the clock, because a reading may hang instead of fail.
 */
final class GaugeGroup {
  private static final int MISSED_ROUNDS = 3;
  private static final Duration GRACE = Duration.ofSeconds(10);

  private record Reading(long at, Map<String, Number> values) {}

  private final MetricGroup metrics;
  private final Supplier<Duration> interval;
  private final LongSupplier nanoTime;
  private final Set<String> shown = new HashSet<>();
  private volatile Reading last;

  /** The gauge of this name tells the time since the last reading, or else since now. */
  GaugeGroup(
      MetricGroup metrics, String ageName, Supplier<Duration> interval, LongSupplier nanoTime) {
    this.metrics = metrics;
    this.interval = interval;
    this.nanoTime = nanoTime;
    this.last = new Reading(nanoTime.getAsLong(), Map.of());
    metrics.gauge(ageName, () -> Duration.ofNanos(ageOf(last)).toMillis());
  }

  /** A gauge appears with its first value. */
  void publish(Map<String, Number> values) {
    last = new Reading(nanoTime.getAsLong(), Map.copyOf(values));
    for (String name : values.keySet()) {
      if (shown.add(name)) {
        Gauge<Number> gauge = () -> valueOf(name);
        metrics.gauge(name, gauge);
      }
    }
  }

  private Number valueOf(String name) {
    Reading reading = last;
    long lifetimeNanos = interval.get().multipliedBy(MISSED_ROUNDS).plus(GRACE).toNanos();
    Number value = ageOf(reading) > lifetimeNanos ? null : reading.values.get(name);
    return value == null ? Double.valueOf(Double.NaN) : value;
  }

  private long ageOf(Reading reading) {
    return nanoTime.getAsLong() - reading.at;
  }
}
