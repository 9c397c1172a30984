package io.tidewater.jobs.health;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a table stands in one Kafka partition.
 *
 * @param partition such as {@code orders-3}
 * @param next the offset that the table needs next
 * @param earliest the first offset that Kafka has
 * @param end the offset after the last committed record
 * @param nextAt the timestamp of the first unread record, if there is one and it is known
 */
public record PartitionLag(
    String partition,
    long next,
    long earliest,
    long end,
    @Nullable Instant nextAt,
    Retention retention) {

  /**
   * What makes Kafka delete a topic's records.
   *
   * @param age null if nothing is deleted for its age, or the settings may not be read
   */
  public record Retention(@Nullable Duration age, boolean bySize) {}

  long lag() {
    return Math.max(0, end - Math.max(next, earliest));
  }

  /** How many offsets Kafka may yet delete without harm. Below zero, it has deleted too many. */
  long offsetsLeft() {
    return next - earliest;
  }

  /** How long until Kafka may delete the first unread record. */
  Optional<Duration> timeLeft(Instant now) {
    Duration age = retention.age();
    return nextAt == null || age == null
        ? Optional.empty()
        : Optional.of(age.minus(Duration.between(nextAt, now)));
  }

  /** The first unread record's age as a share of the retention; from 1, Kafka may delete it. */
  public double timeShare(Instant now) {
    Duration age = retention.age();
    return nextAt == null || age == null
        ? 0
        : (double) Math.max(0, Duration.between(nextAt, now).toMillis())
            / Math.max(1, age.toMillis());
  }

  /** The unread share of a partition that is trimmed by size. One that begins at 0 never was. */
  public double sizeShare() {
    return retention.bySize() && earliest > 0 ? (double) lag() / Math.max(1, end - earliest) : 0;
  }
}
