package io.tidewater.cli.run;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.health.Plurals;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;

/** Tells the user, every few seconds, how a job is getting on. A job at rest says so less often. */
final class ProgressLines {
  private static final Duration WHEN_BUSY = Duration.ofSeconds(5);
  private static final Duration AT_REST = Duration.ofMinutes(1);

  private final Gauges gauges;
  private final int readers;
  private final Terminal terminal;
  private long shownAt = System.nanoTime();
  private long sampledAt = shownAt;
  private long sampledRecords;
  private String shown = "";

  ProgressLines(Gauges gauges, int readers, Terminal terminal) {
    this.readers = readers;
    this.gauges = gauges;
    this.terminal = terminal;
  }

  void showIfDue() {
    long now = System.nanoTime();
    if (now - sampledAt < WHEN_BUSY.toNanos()) {
      return;
    }
    long records = gauges.values("", TopicSource.READ_METRIC).sum();
    String line = line(records, Math.max(0, records - sampledRecords) * 1e9 / (now - sampledAt));
    sampledAt = now;
    sampledRecords = records;
    if (!line.equals(shown) || now - shownAt >= AT_REST.toNanos()) {
      terminal.note(line);
      shown = line;
      shownAt = now;
    }
  }

  String line(long records, double perSecond) {
    return String.format(
        Locale.ROOT,
        "%s read, %,.0f/s, %s, lag %s, watermark %s",
        Plurals.count(records, "record"),
        perSecond,
        Plurals.count(gauges.values("", TopicSource.DEAD_METRIC).sum(), "dead letter"),
        lag(),
        watermark());
  }

  /** A reader has no gauge while it starts or restarts, and NaN while it cannot tell. */
  private String lag() {
    double[] lags =
        gauges.numbers("", TopicSource.LAG_METRIC).mapToDouble(Number::doubleValue).toArray();
    double lag = Arrays.stream(lags).sum();
    return lags.length != readers || Double.isNaN(lag)
        ? "unknown"
        : String.format(Locale.ROOT, "%,.0f", lag);
  }

  private String watermark() {
    long flinks =
        gauges.values(TableSink.BATCHER_NAME, "currentInputWatermark").min().orElse(Long.MIN_VALUE);
    return flinks == Long.MIN_VALUE ? "none yet" : Instant.ofEpochMilli(flinks + 1).toString();
  }
}
