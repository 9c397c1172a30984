package io.tidewater.cli.time;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Shows a test the gauges of a job in its JVM, which tell how it stands between commits. */
public final class GaugeProbe implements MetricReporterFactory, MetricReporter {
  static final String FLINK_OPTIONS =
      "{metrics.reporter.probe.factory.class: " + GaugeProbe.class.getName() + "}";

  private static final Map<Metric, String> NAMES = new ConcurrentHashMap<>();

  static List<Long> values(String name) {
    return NAMES.entrySet().stream()
        .filter(metric -> metric.getValue().equals(name))
        .map(metric -> ((Number) ((Gauge<?>) metric.getKey()).getValue()).longValue())
        .toList();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {
    NAMES.clear();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    NAMES.put(metric, name);
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    NAMES.remove(metric);
  }
}
