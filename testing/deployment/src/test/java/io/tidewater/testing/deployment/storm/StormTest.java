package io.tidewater.testing.deployment.storm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Site;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What {@code benchmarks/storm} runs. The seed fixes the records and the blows, but not what each
 * blow happens to meet.
 */
@Tag("soak")
class StormTest {
  private static final Duration TO_RECOVER = Duration.ofMinutes(6);

  @Test
  void noRowIsLostDoubledOrStale(@TempDir Path folder) throws Exception {
    long seed = Long.getLong("seed", System.nanoTime());
    System.setProperty("seed", Long.toString(seed));
    System.out.println("Storm with seed " + seed + ". Its logs are in " + folder);
    try (Storm storm = new Storm(folder)) {
      Lookout lookout = new Lookout(storm);
      storm.rage(seed, Duration.ofMinutes(Long.getLong("minutes", 30)), lookout);
      Orders orders = storm.site.orders();
      orders.pause();
      storm.note("calm, after %d scans".formatted(lookout.scans()));

      JsonNode status = awaitRecovery(storm);
      describe(storm, lookout, status);
      storm.jobs.forEach(KeptJob::close);

      Set<Orders.Order> rows = new HashSet<>(lookout.rows());
      Set<Orders.Order> expected = new HashSet<>(orders.expected());
      assertThat(expected).isNotEmpty();
      assertThat(expected.stream().filter(order -> !rows.contains(order)))
          .as("rows that are missing")
          .isEmpty();
      assertThat(rows.stream().filter(order -> !expected.contains(order)))
          .as("rows that should not be there")
          .isEmpty();
      assertCountsAddUp(storm.site, status);
      storm.site.tidewater("audit").ok();
      assertEveryBlowStruck(storm, lookout);
      storm.note(
          "passed: %d rows of %d records equal the oracle's".formatted(rows.size(), orders.sent()));
    }
  }

  /** The jobs must catch up with no help but being started again. */
  private static JsonNode awaitRecovery(Storm storm) {
    Site site = storm.site;
    return await()
        .atMost(TO_RECOVER)
        .pollInterval(Duration.ofSeconds(3))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .until(
            () -> {
              storm.jobs.forEach(KeptJob::revive);
              return site.committed(Site.TABLE) < site.orders().sent()
                  ? Json.read("{}")
                  : Json.read(site.tidewater("status", "--json").ok().out());
            },
            status -> status.at("/repair/backlog").asLong(-1) == 0);
  }

  private static void assertCountsAddUp(Site site, JsonNode status) {
    JsonNode counts = status.get("counts");
    long held = counts.get("held").asLong();
    assertThat(counts.get("read").asLong()).isEqualTo(site.orders().sent());
    assertThat(counts.get("dead").asLong()).isEqualTo(site.orders().bad());
    assertThat(counts.get("ignored").asLong()).isZero();
    assertThat(counts.get("accepted").asLong() + held)
        .isEqualTo(site.orders().sent() - site.orders().bad());
    assertThat(site.tidewater("peek", "dead").ok().out().lines().count())
        .isEqualTo(site.orders().bad());
    // A record can be late in an attempt that is killed, and on time in the next.
    assertThat(site.tidewater("peek", "late").ok().out().lines().count())
        .isGreaterThanOrEqualTo(held);
    assertThat(held).isPositive();
  }

  private static void assertEveryBlowStruck(Storm storm, Lookout lookout) {
    assertThat(storm.jobs).allMatch(job -> job.kills() > 0);
    assertThat(storm.brokerRestarts()).isPositive();
    assertThat(storm.catalog.hits()).containsKeys(Faults.Kind.values());
    assertThat(storm.store.hits()).containsKeys(Faults.Kind.values());
    assertThat(lookout.snapshots(DataOperations.REPLACE::equals))
        .as("commits of upkeep")
        .isPositive();
  }

  private static void describe(Storm storm, Lookout lookout, JsonNode status) {
    storm.note("caught up: " + status.get("counts") + ", repair " + status.get("repair"));
    storm.note(
        "kills of live, repair and maintenance: %s; broker restarts: %d"
            .formatted(storm.jobs.stream().map(KeptJob::kills).toList(), storm.brokerRestarts()));
    storm.note(
        "requests struck: catalog %s, store %s"
            .formatted(storm.catalog.hits(), storm.store.hits()));
    storm.note(
        "snapshots: %d, of upkeep %d"
            .formatted(
                lookout.snapshots(any -> true), lookout.snapshots(DataOperations.REPLACE::equals)));
    storm.jobs.forEach(
        job -> job.ownEndings().forEach(words -> storm.note("ended by itself: " + words)));
  }
}
