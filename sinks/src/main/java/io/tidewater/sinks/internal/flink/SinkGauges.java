package io.tidewater.sinks.internal.flink;

import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.state.Batch;
import java.time.Duration;
import org.apache.flink.metrics.MetricGroup;

/** The sink's metrics. They name their table, because a job may have several sinks. */
public final class SinkGauges {

  public static final String COMMIT_WAIT = "commitWaitMillis";

  private SinkGauges() {}

  /** Flink runs a committer beside each writer. Only the one that gets work shows gauges. */
  static final class OfCommitter {
    private final MetricGroup metrics;
    private boolean isShown;
    private volatile boolean isWaiting;
    private volatile long beganAt;
    private volatile long lastMillis;

    OfCommitter(MetricGroup operator, SinkConfig config) {
      this.metrics = groupOf(operator, config);
    }

    void begin() {
      beganAt = System.nanoTime();
      isWaiting = true;
      if (!isShown) {
        isShown = true;
        metrics.gauge(COMMIT_WAIT, () -> isWaiting ? millisSince(beganAt) : 0);
        metrics.gauge("commitMillis", () -> lastMillis);
      }
    }

    void end(Batch batch) {
      isWaiting = false;
      if (!batch.isEmpty()) {
        lastMillis = millisSince(beganAt);
      }
    }
  }

  /** Made before the index is built, so that a long rebuild shows while it lasts. */
  public static final class OfWriter {
    private final long beganAt = System.nanoTime();
    private volatile long rebuildMillis = -1;
    private volatile long indexBytes;

    public OfWriter(MetricGroup operator, SinkConfig config) {
      if (config.layout().isKeyed()) {
        MetricGroup metrics = groupOf(operator, config);
        metrics.gauge("indexBytes", () -> indexBytes);
        metrics.gauge(
            "indexRebuildMillis", () -> rebuildMillis < 0 ? millisSince(beganAt) : rebuildMillis);
      }
    }

    public void indexIsBuilt() {
      rebuildMillis = millisSince(beganAt);
    }

    public void indexHas(long bytes) {
      indexBytes = bytes;
    }
  }

  private static MetricGroup groupOf(MetricGroup operator, SinkConfig config) {
    return operator.addGroup("tidewater").addGroup("table", config.layout().tableName());
  }

  private static long millisSince(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime).toMillis();
  }
}
