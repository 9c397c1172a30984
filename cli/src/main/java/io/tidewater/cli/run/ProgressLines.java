package io.tidewater.cli.run;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Tells the user, every few seconds, how a job is getting on. A job at rest says so less often. */
final class ProgressLines {
  private static final Duration WHEN_BUSY = Duration.ofSeconds(5);
  private static final Duration AT_REST = Duration.ofMinutes(1);

  private final Gauges gauges;
  private final Terminal terminal;
  private long shownAt = System.nanoTime();
  private long sampledAt = shownAt;
  private long sampledRecords;
  private String shown = "";

  ProgressLines(Gauges gauges, Terminal terminal) {
    this.gauges = gauges;
    this.terminal = terminal;
  }

  void showIfDue() {
    long now = System.nanoTime();
    if (now - sampledAt < WHEN_BUSY.toNanos()) {
      return;
    }
    long records = gauges.values("", TopicSource.READ_METRIC).sum();
    String line =
        String.format(
            Locale.ROOT,
            "%,d records read, %,.0f/s, lag %,d, watermark %s",
            records,
            Math.max(0, records - sampledRecords) * 1e9 / (now - sampledAt),
            gauges.values("", TopicSource.LAG_METRIC).sum(),
            watermark());
    sampledAt = now;
    sampledRecords = records;
    if (!line.equals(shown) || now - shownAt >= AT_REST.toNanos()) {
      terminal.note(line);
      shown = line;
      shownAt = now;
    }
  }

  private String watermark() {
    long flinks =
        gauges.values(TableSink.BATCHER_NAME, "currentInputWatermark").min().orElse(Long.MIN_VALUE);
    return flinks == Long.MIN_VALUE ? "none yet" : Instant.ofEpochMilli(flinks + 1).toString();
  }
}
