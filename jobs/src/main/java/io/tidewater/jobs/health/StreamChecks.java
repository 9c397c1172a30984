package io.tidewater.jobs.health;

import static io.tidewater.jobs.health.HealthCheck.span;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges how a pipeline keeps up. Time passes for an idle pipeline too, so no check but the
 * heartbeat's warns of time unless records are waiting.
 *
 * @param kafka null if the brokers were not asked, or did not answer
 * @param interval the time between checkpoints
 * @param delay how long the table may put off a commit while it passes over the records of others
 */
record StreamChecks(@Nullable ConsumerLag kafka, Duration interval, Duration delay, Instant now) {
  private static final Duration STALLED_AFTER = Duration.ofMinutes(5);
  private static final Duration BEHIND_AFTER = Duration.ofMinutes(15);
  private static final int MISSED_CHECKPOINTS = 3;
  private static final int MAX_BACKLOG = 1_000;
  private static final double MAX_BACKLOG_SHARE = 0.01;
  private static final double MIN_SIZE_SHARE_LEFT = 0.1;
  private static final int TIME_LEFT_DIVISOR = 2;
  private static final String RESTART =
      "Start `tidewater run`. If it is running, look for failed checkpoints in its log.";
  private static final String KEEP_UP = "Start `tidewater run`, or give it more --parallelism.";

  StreamChecks(@Nullable ConsumerLag kafka, Duration interval, Instant now) {
    this(kafka, interval, Duration.ZERO, now);
  }

  HealthCheck commitAge(@Nullable Instant committed) {
    if (committed == null) {
      return HealthCheck.of("commit_age_ms", null, "none yet");
    }
    Duration age = Duration.between(committed, now);
    Duration limit = atLeast(STALLED_AFTER).plus(delay);
    return HealthCheck.of("commit_age_ms", Math.max(0, age.toMillis()), span(age) + " ago")
        .warnIf(
            age.compareTo(limit) > 0 && kafka != null && kafka.waited(now).compareTo(limit) > 0,
            "The job has committed nothing for %s, though records are waiting."
                .formatted(span(age)),
            RESTART);
  }

  /**
   * An idle job commits nothing, but has a heartbeat. A recent commit also shows life, even if the
   * job may not write to its consumer group.
   *
   * @param heartbeat null if it is not known
   */
  HealthCheck heartbeatAge(@Nullable LastHeartbeat heartbeat, @Nullable Instant committed) {
    String name = "heartbeat_age_ms";
    if (heartbeat == null) {
      return HealthCheck.of(name, null, "unknown");
    }
    Instant at = heartbeat.at();
    if (at == null) {
      // Kafka forgets a group's offsets after a week, which must not end the warning.
      return HealthCheck.of(name, null, "none found")
          .warnIf(
              committed != null && isLongAgo(committed),
              "The live job has no heartbeat and has not committed recently, so it may be down.",
              "Start `tidewater run`. If it is running, check that it has Read permission on its consumer group.");
    }
    Duration age = Duration.between(at, now);
    return HealthCheck.of(
            name,
            Math.max(0, age.toMillis()),
            span(age)
                + " ago"
                + (heartbeat.isCatchUp() ? ", from a run that stops when caught up" : ""))
        .warnIf(
            !heartbeat.isCatchUp() && isLongAgo(at) && (committed == null || isLongAgo(committed)),
            "The live job has not completed a checkpoint for %s, so it is down or stuck."
                .formatted(span(age)),
            RESTART);
  }

  HealthCheck consumerLag() {
    if (kafka == null) {
      return HealthCheck.of("consumer_lag", null, "unread records unknown");
    }
    Duration waited = kafka.waited(now);
    return HealthCheck.of(
            "consumer_lag", kafka.lag(), Plurals.count(kafka.lag(), "record") + " unread")
        .warnIf(
            waited.compareTo(atLeast(BEHIND_AFTER).plus(delay)) > 0,
            "The table is %s and %s behind Kafka."
                .formatted(Plurals.count(kafka.lag(), "record"), span(waited)),
            KEEP_UP);
  }

  /**
   * The value goes by the clock. The warning goes by the newest event, since old events are no
   * fault.
   *
   * @param allowed how far the pipeline's options let the watermark trail the newest event
   */
  HealthCheck watermarkLag(
      @Nullable Instant watermark, @Nullable Instant newestEvent, Duration allowed) {
    if (watermark == null) {
      return HealthCheck.of("watermark_lag_ms", null, "no watermark yet");
    }
    Duration lag = Duration.between(watermark, now);
    Duration trail = newestEvent == null ? Duration.ZERO : Duration.between(watermark, newestEvent);
    return HealthCheck.of(
            "watermark_lag_ms",
            Math.max(0, lag.toMillis()),
            "watermark " + span(lag) + " behind the clock")
        .warnIf(
            trail.compareTo(allowed.plus(BEHIND_AFTER)) > 0 && kafka != null && kafka.lag() > 0,
            "The watermark is %s behind the newest event.".formatted(span(trail)),
            "Look at the partition that holds it back: it has a backlog, or its producer sends old events.");
  }

  /** Under {@code late.policy: apply} the repair topic has only copies of what the table has. */
  static HealthCheck repairBacklog(long backlog, long read, boolean holds) {
    return HealthCheck.of(
            "repair_backlog", backlog, Plurals.count(backlog, "late event") + " to repair")
        .warnIf(
            holds && isLarge(backlog, read),
            Plurals.count(backlog, "late event is", "late events are") + " not in the table yet.",
            "Run `tidewater repair`. To have fewer late events, raise event-time.out-of-orderness.");
  }

  static HealthCheck deadLetterBacklog(long backlog, long read) {
    return HealthCheck.of("dead_letter_backlog", backlog, Plurals.count(backlog, "dead letter"))
        .warnIf(
            isLarge(backlog, read),
            Plurals.count(backlog, "dead letter is", "dead letters are") + " not in the table.",
            "See them with `tidewater peek PIPELINE dead`. If they are valid, fix the pipeline file and run `tidewater replay PIPELINE`. If not, fix their producer.");
  }

  HealthCheck retentionOffsets() {
    String name = "retention_offsets_left";
    if (kafka == null) {
      return HealthCheck.of(name, null, "offsets left unknown");
    }
    Optional<Long> least =
        kafka.partitions().stream().map(PartitionLag::offsetsLeft).min(Long::compare);
    Optional<PartitionLag> near =
        kafka.partitions().stream().filter(StreamChecks::isNearSizeLimit).findFirst();
    return HealthCheck.of(
            name,
            least.orElse(null),
            least
                .map(
                    left ->
                        Plurals.count(Math.abs(left), "offset")
                            + (left < 0 ? " expired unread" : " past the earliest"))
                .orElse("no topic"))
        .warnIf(
            kafka.loss().isPresent(),
            kafka.loss().orElse(""),
            "`tidewater run --skip-missing` continues without the missing records. Resend them if you can.")
        .warnIf(
            near.isPresent(),
            "The table's offset in %s is in the oldest tenth of what retention.bytes keeps."
                .formatted(near.map(PartitionLag::partition).orElse("")),
            "Raise the topic's retention.bytes. " + KEEP_UP);
  }

  HealthCheck retentionTime() {
    String name = "retention_ms_left";
    if (kafka == null) {
      return HealthCheck.of(name, null, "time left unknown");
    }
    Optional<Duration> least =
        kafka.partitions().stream()
            .flatMap(each -> each.timeLeft(now).stream())
            .min(Comparator.naturalOrder());
    HealthCheck check =
        HealthCheck.of(
            name,
            least.map(left -> Math.max(0, left.toMillis())).orElse(null),
            least
                .map(left -> span(left) + " until an unread record may expire")
                .orElse("no unread record is due to expire"));
    for (PartitionLag each : kafka.partitions()) {
      Duration age = each.retention().age();
      Duration left = each.timeLeft(now).orElse(null);
      if (age != null && left != null) {
        check =
            check.warnIf(
                left.compareTo(age.dividedBy(TIME_LEFT_DIVISOR)) < 0,
                "Kafka may delete unread records of %s %s."
                    .formatted(
                        each.partition(), left.isNegative() ? "at any moment" : "in " + span(left)),
                "Raise the topic's retention.ms. " + KEEP_UP);
      }
    }
    return check;
  }

  // A partition that still begins at 0 has never reached its limit.
  private static boolean isNearSizeLimit(PartitionLag at) {
    return at.retention().bySize()
        && at.earliest() > 0
        && at.offsetsLeft() < MIN_SIZE_SHARE_LEFT * (at.end() - at.earliest());
  }

  static boolean isLarge(long backlog, long read) {
    return backlog > MAX_BACKLOG || backlog > MAX_BACKLOG_SHARE * read;
  }

  private boolean isLongAgo(Instant then) {
    return Duration.between(then, now).compareTo(atLeast(STALLED_AFTER)) > 0;
  }

  private Duration atLeast(Duration floor) {
    Duration checkpoints = interval.multipliedBy(MISSED_CHECKPOINTS);
    return checkpoints.compareTo(floor) > 0 ? checkpoints : floor;
  }
}
