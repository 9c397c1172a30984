package io.tidewater.operators.source.internal;

import io.tidewater.watermarks.Disorder;
import io.tidewater.watermarks.TimeSummary;
import java.util.function.Supplier;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;

/** The enumerator's gauges of event time. */
public final class WatermarkGauges implements AutoCloseable {
  public static final String GROUP = "tidewater";

  private final MetricGroup metrics;

  public WatermarkGauges(MetricGroup enumerator, Supplier<TimeSummary> summary) {
    Supplier<Disorder> disorder = () -> Disorder.fromText(summary.get().disorder());
    metrics = enumerator.addGroup(GROUP);
    metrics.gauge("idlePartitions", () -> summary.get().idle().size());
    metrics.gauge("latenessP50Millis", () -> disorder.get().percentile(0.5).toMillis());
    metrics.gauge("latenessP99Millis", () -> disorder.get().percentile(0.99).toMillis());
    metrics.gauge("latenessMaxMillis", () -> disorder.get().max().toMillis());
  }

  /**
   * After a global failover Flink gives the next enumerator the same group, and would go on showing
   * these gauges in place of its.
   */
  @Override
  public void close() {
    if (metrics instanceof AbstractMetricGroup<?> group) {
      group.close();
    }
  }
}
