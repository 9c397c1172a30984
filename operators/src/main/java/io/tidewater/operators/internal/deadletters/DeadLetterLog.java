package io.tidewater.operators.internal.deadletters;

import io.tidewater.operators.decode.KafkaRecord;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the first ten dead letters of each minute, and then how many more there were. An erasure
 * cannot reach a log, so a line has only the record's coordinates and a {@link ReasonSummary}. For
 * use by one thread.
 */
public final class DeadLetterLog implements AutoCloseable {
  static final int MAX_IN_PERIOD = 10;
  static final Duration PERIOD = Duration.ofMinutes(1);
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterLog.class);

  private final ReasonSummary reasons;
  private final Consumer<String> lines;
  private final LongSupplier nanoClock;
  private long periodStart;
  private long inPeriod;

  /** Logs at the level WARN. */
  public DeadLetterLog(ReasonSummary reasons) {
    this(reasons, LOG::warn, System::nanoTime);
  }

  DeadLetterLog(ReasonSummary reasons, Consumer<String> lines, LongSupplier nanoClock) {
    this.reasons = reasons;
    this.lines = lines;
    this.nanoClock = nanoClock;
  }

  /** Logs a dead letter, or only counts it if this minute has had its share of lines. */
  public void add(KafkaRecord record, String reason) {
    reportIfDue();
    if (inPeriod == 0) {
      periodStart = nanoClock.getAsLong();
    }
    if (++inPeriod <= MAX_IN_PERIOD) {
      lines.accept(
          "Dead letter at topic %s, partition %s, offset %s: %s"
              .formatted(
                  record.topic(), record.partition(), record.offset(), reasons.summarize(reason)));
    }
  }

  /** Call this regularly, so that the count is logged even if no more dead letters come. */
  public void reportIfDue() {
    if (inPeriod > 0 && nanoClock.getAsLong() - periodStart >= PERIOD.toNanos()) {
      endPeriod();
    }
  }

  @Override
  public void close() {
    endPeriod();
  }

  private void endPeriod() {
    if (inPeriod > MAX_IN_PERIOD) {
      lines.accept("Dead letters not logged in the last minute: " + (inPeriod - MAX_IN_PERIOD));
    }
    inPeriod = 0;
  }
}
