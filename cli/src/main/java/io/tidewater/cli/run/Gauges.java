package io.tidewater.cli.run;

import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Gauge;

/** The gauges of the job on one embedded cluster. Flink's own way to them lags by seconds. */
final class Gauges implements AutoCloseable {
  static final String ID = "id";
  private static final String REPORTER = "metrics.reporter.terminal.";
  private static final Map<String, Gauges> OPEN = new ConcurrentHashMap<>();

  private record Name(String task, String metric) {}

  private final String id = UUID.randomUUID().toString();
  private final Map<Gauge<?>, Name> gauges = new ConcurrentHashMap<>();

  /** These outlast their task, so that they still tell how a job ended. */
  private final Map<String, Gauge<?>> stopReasons = new ConcurrentHashMap<>();

  /** Makes the cluster with these settings report here. */
  static Gauges attachTo(Configuration settings) {
    Gauges gauges = new Gauges();
    OPEN.put(gauges.id, gauges);
    settings.setString(REPORTER + "factory.class", GaugeReporter.class.getName());
    settings.setString(REPORTER + ID, gauges.id);
    String listed = settings.getString("metrics.reporters", "");
    if (!listed.isBlank()) {
      settings.setString("metrics.reporters", listed + ",terminal");
    }
    return gauges;
  }

  static Gauges withId(String id) {
    return OPEN.getOrDefault(id, new Gauges());
  }

  void add(Gauge<?> gauge, String task, String metric) {
    gauges.put(gauge, new Name(task, metric));
  }

  void addStopReason(String table, Gauge<?> gauge) {
    stopReasons.put(table, gauge);
  }

  /** By name, the tables of a job with many that are stopped, each with its reason. */
  Map<String, String> stoppedTables() {
    Map<String, String> stopped = new TreeMap<>();
    stopReasons.forEach((table, gauge) -> stopped.put(table, String.valueOf(gauge.getValue())));
    stopped.values().removeIf(String::isEmpty);
    return stopped;
  }

  void remove(Gauge<?> gauge) {
    gauges.remove(gauge);
  }

  /** The metric's value in each operator of the tasks whose name ends like this. */
  LongStream values(String task, String metric) {
    return numbers(task, metric).mapToLong(Number::longValue);
  }

  /** The same, for a metric that may be NaN, which a long would turn into 0. */
  Stream<Number> numbers(String task, String metric) {
    return gauges.entrySet().stream()
        .filter(entry -> entry.getValue().metric.equals(metric))
        .filter(entry -> entry.getValue().task.endsWith(task))
        .map(entry -> (Number) entry.getKey().getValue());
  }

  @Override
  public void close() {
    OPEN.remove(id);
  }
}
