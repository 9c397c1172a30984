package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.time.Duration;
import org.apache.iceberg.Table;

/**
 * A table that another sink of the job writes, and that this sink's table may never be ahead of.
 */
record LeadingTable(Table table, String job) {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(30);

  void awaitOffsetsOf(Progress progress) {
    long start = System.nanoTime();
    for (long pause = 10;
        !TableProgress.of(table, job).covers(progress);
        pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
      if (System.nanoTime() - start > GIVE_UP_AFTER.toNanos()) {
        throw new IllegalStateException(
            "Table " + table.name() + " has not committed the same offsets");
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Cancelled while waiting for table " + table.name(), e);
      }
      table.refresh();
    }
  }
}
