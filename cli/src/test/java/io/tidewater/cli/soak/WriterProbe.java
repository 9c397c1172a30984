package io.tidewater.cli.soak;

import io.tidewater.sinks.TableSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Measures a job from inside its process. It adds lines of {@code <time> <figure> <value>} to the
 * file that a system property names.
 */
public final class WriterProbe implements MetricReporterFactory, MetricReporter {
  static final String FILE_PROPERTY = "soak.readings";
  static final String FLINK_OPTIONS =
      "{metrics.reporter.soak.factory.class: " + WriterProbe.class.getName() + "}";

  private static final long COMMIT_SAMPLE_MILLIS = 5;
  private static final long MEMORY_SAMPLE_MILLIS = 5_000;

  private final Map<Metric, String> names = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private long waited;

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return new WriterProbe();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The test fails on a figure without readings.
  public void open(MetricConfig config) {
    if (System.getProperty(FILE_PROPERTY) != null) {
      timer.scheduleWithFixedDelay(
          this::sampleCommit, 0, COMMIT_SAMPLE_MILLIS, TimeUnit.MILLISECONDS);
      timer.scheduleWithFixedDelay(
          this::sampleMemory, 0, MEMORY_SAMPLE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (Set.of(TableSink.COMMIT_WAIT_METRIC, "indexBytes").contains(name)) {
      names.put(metric, name);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    names.remove(metric);
  }

  /**
   * The gauge climbs while a commit lasts, so its last value before a drop is the commit's time.
   */
  private void sampleCommit() {
    long now = sum(TableSink.COMMIT_WAIT_METRIC);
    if (now < waited) {
      write(Figure.COMMIT_MILLIS, waited);
    }
    waited = now;
  }

  private void sampleMemory() {
    ManagementFactory.getMemoryMXBean().gc();
    write(
        Figure.HEAP_KB,
        ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum()
            / 1000);
    write(Figure.INDEX_KB, sum("indexBytes") / 1000);
  }

  private long sum(String name) {
    return names.entrySet().stream()
        .filter(metric -> metric.getValue().equals(name))
        .mapToLong(metric -> ((Number) ((Gauge<?>) metric.getKey()).getValue()).longValue())
        .sum();
  }

  private static void write(Figure figure, long value) {
    try {
      Files.writeString(
          Path.of(System.getProperty(FILE_PROPERTY)),
          System.currentTimeMillis() + " " + figure + " " + value + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
