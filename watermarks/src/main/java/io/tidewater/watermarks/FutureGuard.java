package io.tidewater.watermarks;

import java.io.Serializable;
import java.time.Clock;
import java.time.Duration;

/**
 * Refuses events from too far in the future, since one of them would pull the watermark ahead and
 * make every honest event late.
 *
 * <p>An event is measured against the earlier of its Kafka timestamp and the clock. The timestamp
 * gives the same verdict when old records are read again; the clock covers a producer whose
 * timestamps are as wrong as its events.
 */
public final class FutureGuard implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Duration LONGEST = Duration.ofMillis(Long.MAX_VALUE);

  /** Lets an event be up to one hour ahead. */
  public static final FutureGuard DEFAULT = new FutureGuard(Duration.ofHours(1));

  private final long maxFutureMillis;
  private final Clock clock;

  /** A guard that reads the system clock. */
  public FutureGuard(Duration maxFuture) {
    this(maxFuture, Clock.systemUTC());
  }

  /** A guard that reads {@code clock}, which must be serializable to travel with a job. */
  public FutureGuard(Duration maxFuture, Clock clock) {
    if (maxFuture.isNegative()) {
      throw new IllegalArgumentException("maxFuture must not be negative: " + maxFuture);
    }
    this.maxFutureMillis = maxFuture.compareTo(LONGEST) > 0 ? Long.MAX_VALUE : maxFuture.toMillis();
    this.clock = clock;
  }

  /** How far ahead an event may be. */
  public Duration maxFuture() {
    return Duration.ofMillis(maxFutureMillis);
  }

  /**
   * Whether the event is more than {@link #maxFuture()} ahead.
   *
   * @param eventTime in epoch milliseconds
   * @param kafkaTimestamp in epoch milliseconds; negative if the record has none
   */
  public boolean refuses(long eventTime, long kafkaTimestamp) {
    long now = clock.millis();
    long reference = kafkaTimestamp < 0 ? now : Math.min(kafkaTimestamp, now);
    return eventTime > reference && eventTime - reference > maxFutureMillis;
  }
}
