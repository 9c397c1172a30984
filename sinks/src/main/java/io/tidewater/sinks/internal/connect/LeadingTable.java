package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.retry.Retry;
import java.time.Duration;
import org.apache.iceberg.Table;

/**
 * A table that another sink of the job writes, and that this sink's table may never be ahead of.
 */
record LeadingTable(Table table, String job) {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(30);

  void awaitOffsetsOf(Progress progress) {
    if (hasOffsetsOf(progress)) {
      return;
    }
    try {
      Retry polling = Retry.polling().pausing(FIRST_PAUSE, LONGEST_PAUSE).within(GIVE_UP_AFTER);
      if (!polling.awaitTrue(
          () -> {
            table.refresh();
            return hasOffsetsOf(progress);
          })) {
        throw new IllegalStateException(
            "Table " + table.name() + " has not committed the same offsets");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Cancelled while waiting for table " + table.name(), e);
    }
  }

  private boolean hasOffsetsOf(Progress progress) {
    return TableProgress.of(table, job).covers(progress);
  }
}
