package io.tidewater.streams.internal.routes.commit;

import io.tidewater.sinks.TableSink;
import java.time.Duration;
import org.apache.flink.metrics.MetricGroup;

/** The committer's gauges of one table. They outlive a route, since its table may start again. */
public final class TableGauges {
  /** 1 while a table is stopped, and 0 while it runs. */
  public static final String STOPPED = "tableStopped";

  /** Why it is stopped, as text; empty while it runs. */
  public static final String STOP_REASON = "tableStopReason";

  private volatile String stopReason;
  private volatile boolean isCommitting;
  private volatile long beganAt;
  private volatile long lastMillis;

  TableGauges(MetricGroup operator, String table, String firstReason) {
    this.stopReason = firstReason;
    MetricGroup metrics = groupOf(operator, table);
    metrics.gauge(STOPPED, () -> stopReason.isEmpty() ? 0 : 1);
    metrics.gauge(STOP_REASON, () -> stopReason);
    metrics.gauge(TableSink.COMMIT_WAIT_METRIC, () -> isCommitting ? millisSinceBegun() : 0);
    metrics.gauge("commitMillis", () -> lastMillis);
  }

  /** The group that a lone sink's gauges are in. */
  public static MetricGroup groupOf(MetricGroup operator, String table) {
    return operator.addGroup("tidewater").addGroup("table", table);
  }

  void showStop(String reason) {
    stopReason = reason;
  }

  void beginCommit() {
    beganAt = System.nanoTime();
    isCommitting = true;
  }

  void endCommit() {
    isCommitting = false;
    lastMillis = millisSinceBegun();
  }

  private long millisSinceBegun() {
    return Duration.ofNanos(System.nanoTime() - beganAt).toMillis();
  }
}
