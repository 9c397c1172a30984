package io.tidewater.jobs.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.upkeep.TableHealth;
import io.tidewater.sinks.upkeep.TableHealth.DataFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each sign is quiet at its threshold, and warns just past it. */
class ThresholdsTest {
  private static final Instant NOW = Instant.parse("2026-03-02T10:00:00Z");
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final PartitionLag.Retention TWO_HOURS =
      new PartitionLag.Retention(Duration.ofHours(2), false);
  private static final DataFiles FEW = new DataFiles(1, 1, 1);

  @Test
  void aTableThatPassesOverRecordsMayPutOffItsCommits() {
    for (int minutes : List.of(15, 16, 25, 26)) {
      var checks = new StreamChecks(waiting(minutes).kafka(), MINUTE, Duration.ofMinutes(10), NOW);

      assertThat(checks.commitAge(NOW.minus(Duration.ofMinutes(minutes))).warning() != null)
          .isEqualTo(minutes > 15);
      assertThat(checks.consumerLag().warning() != null).isEqualTo(minutes > 25);
    }
  }

  @Test
  void tables() {
    assertThat(
            warnings(
                new TableHealth(
                    new DataFiles(900, 900, 100), 10_000, 4_000, 0, 500, 100, 900, 100)))
        .isEmpty();
    assertThat(warnings(new TableHealth(FEW, 1_001, 1_000, 0, 20_000, 2_000, 1, 1))).isEmpty();
    assertThat(
            warnings(
                new TableHealth(
                    new DataFiles(900, 900, 101), 10_000, 4_001, 1, 500, 101, 900, 101)))
        .containsExactly(
            "small_files", "deleted_share", "equality_deletes", "snapshots", "manifests");
    assertThat(warnings(new TableHealth(FEW, 1, 0, 0, 20_001, 0, 1, 1)))
        .containsExactly("snapshots");
    assertThat(TableChecks.of("t", new TableHealth(FEW, 1, 0, 0, 500, 499, 1, 1), true))
        .allMatch(sign -> sign.warning() == null);
  }

  @Test
  void timeAloneIsNoWarning() {
    var caughtUp =
        signs(new PartitionLag("t-0", 9, 9, 9, null, new PartitionLag.Retention(MINUTE, true)));
    for (StreamChecks idle : List.of(caughtUp, new StreamChecks(null, MINUTE, NOW))) {
      assertThat(
              List.of(
                  idle.commitAge(Instant.EPOCH),
                  idle.consumerLag(),
                  idle.watermarkLag(Instant.EPOCH, NOW, MINUTE),
                  idle.retentionOffsets(),
                  idle.retentionTime()))
          .allMatch(sign -> sign.warning() == null);
    }
  }

  @Test
  void waitingRecords() {
    turns(waiting(60).commitAge(ago(5)), waiting(60).commitAge(ago(6)));
    turns(waiting(5).commitAge(ago(60)), waiting(6).commitAge(ago(60)));
    turns(waiting(15).consumerLag(), waiting(16).consumerLag());
    var hourly = Duration.ofHours(1);
    turns(
        new StreamChecks(waiting(180).kafka(), hourly, NOW).consumerLag(),
        new StreamChecks(waiting(181).kafka(), hourly, NOW).consumerLag());
    turns(
        waiting(1).watermarkLag(ago(16), NOW, MINUTE),
        waiting(1).watermarkLag(ago(17), NOW, MINUTE));
  }

  @Test
  void aSilentJobWarnsUnlessItWasMeantToStopOrStillCommits() {
    var idle = new StreamChecks(null, MINUTE, NOW);
    HealthCheck down = idle.heartbeatAge(new LastHeartbeat(ago(6), false), ago(60));
    assertThat(down.value()).isEqualTo(Duration.ofMinutes(6).toMillis());
    turns(idle.heartbeatAge(new LastHeartbeat(ago(5), false), ago(60)), down);
    turns(idle.heartbeatAge(new LastHeartbeat(ago(6), true), ago(60)), down);
    turns(idle.heartbeatAge(new LastHeartbeat(ago(6), false), ago(5)), down);
    turns(
        idle.heartbeatAge(null, ago(60)),
        idle.heartbeatAge(new LastHeartbeat(ago(6), false), null));
    HealthCheck expired = idle.heartbeatAge(LastHeartbeat.NONE, ago(6));
    turns(idle.heartbeatAge(LastHeartbeat.NONE, ago(5)), expired);
    turns(idle.heartbeatAge(LastHeartbeat.NONE, null), expired);
  }

  @Test
  void oneOfAThingIsSingular() {
    assertThat(TableChecks.of("t", new TableHealth(FEW, 1, 0, 1, 1, 0, 1, 1), false))
        .extracting(HealthCheck::text)
        .contains("1 data file, 1 small", "1 equality delete file", "1 snapshot", "1 manifest");
    assertThat(StreamChecks.deadLetterBacklog(1, 1).text()).isEqualTo("1 dead letter");
    assertThat(StreamChecks.deadLetterBacklog(1_200, 1).text()).isEqualTo("1,200 dead letters");
  }

  @Test
  void backlogs() {
    turns(
        StreamChecks.deadLetterBacklog(1_000, 1_000_000),
        StreamChecks.deadLetterBacklog(1_001, 1_000_000));
    turns(StreamChecks.repairBacklog(1, 100, true), StreamChecks.repairBacklog(2, 100, true));
    turns(StreamChecks.repairBacklog(2, 100, false), StreamChecks.repairBacklog(2, 100, true));
  }

  @Test
  void retention() {
    turns(waiting(60).retentionTime(), waiting(61).retentionTime());
    assertThat(waiting(61).retentionTime().value()).isEqualTo(Duration.ofMinutes(59).toMillis());
    turns(offsetsAt(100, TWO_HOURS), offsetsAt(99, TWO_HOURS));
    var bySize = new PartitionLag.Retention(null, true);
    turns(offsetsAt(110, bySize), offsetsAt(109, bySize));
  }

  private static void turns(HealthCheck quiet, HealthCheck loud) {
    assertThat(quiet.warning()).as("%s", quiet).isNull();
    assertThat(loud.warning()).as("%s", loud).isNotNull();
  }

  private static List<String> warnings(TableHealth health) {
    return TableChecks.of("t", health, false).stream()
        .filter(sign -> sign.warning() != null)
        .map(HealthCheck::name)
        .toList();
  }

  private static HealthCheck offsetsAt(long next, PartitionLag.Retention retention) {
    return signs(new PartitionLag("t-0", next, 100, 200, NOW, retention)).retentionOffsets();
  }

  private static StreamChecks waiting(int minutes) {
    return signs(new PartitionLag("t-0", 5, 0, 9, ago(minutes), TWO_HOURS));
  }

  private static StreamChecks signs(PartitionLag only) {
    return new StreamChecks(new ConsumerLag(List.of(only), List.of()), MINUTE, NOW);
  }

  private static Instant ago(int minutes) {
    return NOW.minus(Duration.ofMinutes(minutes));
  }
}
