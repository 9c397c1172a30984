package io.tidewater.cli.run;

import io.tidewater.streams.internal.routes.commit.TableGauges;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Fills {@link Gauges}. Public only because Flink finds it as a service. */
public final class GaugeReporter implements MetricReporterFactory {

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    Gauges gauges = Gauges.withId(properties.getProperty(Gauges.ID, ""));
    return new MetricReporter() {
      @Override
      public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        Map<String, String> scope = group.getAllVariables();
        if (scope.containsKey("<operator_name>") && metric instanceof Gauge<?> gauge) {
          // Flink cuts an operator's name off after 80 characters, but not its task's.
          gauges.add(gauge, scope.getOrDefault("<task_name>", ""), name);
          if (name.equals(TableGauges.STOP_REASON)) {
            gauges.addStopReason(scope.getOrDefault("<table>", ""), gauge);
          }
        }
      }

      @Override
      public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        if (metric instanceof Gauge<?> gauge) {
          gauges.remove(gauge);
        }
      }

      @Override
      public void open(MetricConfig config) {}

      @Override
      public void close() {}
    };
  }
}
