package io.tidewater.jobs.health.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.PartitionLag;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.sinks.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class GaugesTest {
  private static final Instant NOW = Instant.parse("2026-03-02T10:00:00Z");
  private static final StreamGauges UPSERT =
      new StreamGauges(List.of("orders"), "late", "dead", false, Duration.ofMinutes(1));

  private final Map<String, Gauge<?>> gauges = new HashMap<>();
  private final AtomicLong nanos = new AtomicLong();

  @Test
  void aValueIsAbsentUntilItIsKnownAndNaNOnceItIsOld() {
    GaugeGroup readings =
        new GaugeGroup(new Group(), "age", () -> Duration.ofMinutes(1), nanos::get);
    pass(5);
    assertThat(shown()).isEqualTo(Map.of("age", 5_000L));

    readings.publish(Map.of("lag", 7L, "share", 0.5));
    pass(190);
    assertThat(shown()).isEqualTo(Map.of("age", 190_000L, "lag", 7L, "share", 0.5));

    pass(1);
    assertThat(shown()).isEqualTo(Map.of("age", 191_000L, "lag", Double.NaN, "share", Double.NaN));

    readings.publish(Map.of("lag", 8L));
    assertThat(shown()).isEqualTo(Map.of("age", 0L, "lag", 8L, "share", Double.NaN));
  }

  @Test
  void aNewTableHasCountsButNoTimes() {
    assertThat(UPSERT.ofProgress(JobsProgress.of(null, null), null, NOW))
        .containsEntry("totalRead", 0L)
        .doesNotContainKeys("commitAgeMillis", "watermarkLagMillis", "watermarkOverdueMillis");
  }

  @Test
  void theWatermarkIsOverdueByTheNewestEventAndNotByTheClock() {
    assertThat(UPSERT.ofProgress(jobs(0, NOW.minusSeconds(3_570)), NOW.minusSeconds(9), NOW))
        .containsEntry("commitAgeMillis", 9_000L)
        .containsEntry("watermarkLagMillis", 3_600_000L)
        .containsEntry("watermarkOverdueMillis", 0L);
    assertThat(UPSERT.ofProgress(jobs(0, NOW), NOW, NOW))
        .containsEntry("watermarkOverdueMillis", 3_540_000L);
  }

  @Test
  void copiesOfAppliedEventsAreNoBacklog() {
    assertThat(UPSERT.ofProgress(jobs(0, NOW), NOW, NOW)).containsEntry("repairBacklog", 0L);
    assertThat(UPSERT.ofProgress(jobs(4, NOW), NOW, NOW)).containsEntry("repairBacklog", 4L);
  }

  @Test
  void retentionGoesByTheWorstPartition() {
    var byAge = new PartitionLag.Retention(Duration.ofSeconds(100), false);
    var bySize = new PartitionLag.Retention(null, true);
    assertThat(
            ofKafka(
                new PartitionLag("a-0", 5, 0, 10, NOW.minusSeconds(25), byAge),
                new PartitionLag("b-0", 120, 100, 200, NOW.minusSeconds(60), bySize),
                new PartitionLag("b-1", 0, 0, 15, NOW, bySize)))
        .isEqualTo(
            Map.of(
                "consumerLag",
                100L,
                "consumerLagMillis",
                60_000L,
                "retentionTimeShare",
                0.25,
                "retentionSizeShare",
                0.8));
    assertThat(ofKafka(new PartitionLag("a-0", 10, 10, 10, null, byAge)).values())
        .hasSize(4)
        .allMatch(value -> value.doubleValue() == 0);
  }

  @Test
  void recordsOfUnknownAgeAreNotSaidToBeNew() {
    assertThat(
            ofKafka(
                new PartitionLag("a-0", 5, 0, 10, null, new PartitionLag.Retention(null, false))))
        .containsOnlyKeys("consumerLag", "retentionSizeShare");
  }

  private static Map<String, Number> ofKafka(PartitionLag... partitions) {
    return StreamGauges.ofKafka(new ConsumerLag(List.of(partitions), List.of()), NOW);
  }

  /** The watermark is an hour old, and the repair topic has four records. */
  private static JobsProgress jobs(long held, Instant newestEvent) {
    return new JobsProgress(
        new Progress(
            Progress.NONE.batch(),
            Map.of(),
            NOW.minusSeconds(3_600),
            Map.of("late", 4L, "held", held),
            List.of(),
            Map.of(
                "event-time.orders",
                Map.of(0, newestEvent.toEpochMilli()),
                "side-end.id",
                Map.of(0, 4L)),
            Map.of("side-topic.late", "id")),
        Progress.NONE,
        Progress.NONE,
        Progress.NONE);
  }

  private void pass(int seconds) {
    nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }

  private Map<String, Object> shown() {
    Map<String, Object> values = new HashMap<>();
    gauges.forEach((name, gauge) -> values.put(name, gauge.getValue()));
    return values;
  }

  private final class Group extends UnregisteredMetricsGroup {
    @Override
    public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
      assertThat(gauges.put(name, gauge)).as("an earlier %s", name).isNull();
      return gauge;
    }
  }
}
