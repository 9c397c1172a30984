package io.tidewater.testing.deployment.storm;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Site;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;

/**
 * Watches the table during a storm. A later write could hide a doubled or stale row from the last
 * check.
 */
final class Lookout implements Runnable {
  private static final int SECONDS_BETWEEN_GLANCES = 20;
  private static final int SECONDS_BETWEEN_SCANS = 150;

  private final Storm storm;
  private final Map<Long, String> operations = new HashMap<>();
  private final Map<String, Long> revisions = new HashMap<>();
  private Set<String> present = Set.of();
  private CompletableFuture<Void> scan = CompletableFuture.completedFuture(null);
  private int seconds;
  private int scans;

  Lookout(Storm storm) {
    this.storm = storm;
  }

  @Override
  public void run() {
    if (++seconds % SECONDS_BETWEEN_GLANCES == 0) {
      for (Snapshot snapshot : storm.site.catalog().table(Site.TABLE).snapshots()) {
        operations.put(snapshot.snapshotId(), snapshot.operation());
        assertThat(snapshot.summary().getOrDefault("total-equality-deletes", "0")).isEqualTo("0");
      }
    }
    if (seconds % SECONDS_BETWEEN_SCANS == 0) {
      scan.join();
      scan = CompletableFuture.runAsync(this::rows, task -> new Thread(task).start());
    }
  }

  /** Waits for the scan in hand, and throws what that found. */
  int scans() {
    scan.join();
    return scans;
  }

  long snapshots(Predicate<String> operation) {
    return operations.values().stream().filter(operation).count();
  }

  /**
   * The table's rows. No key may have two, go back, vanish without a delete, or return without a
   * newer row.
   */
  List<Orders.Order> rows() {
    List<Orders.Order> rows = storm.site.scan().stream().map(Orders.Order::of).toList();
    Set<String> keys = new HashSet<>();
    for (Orders.Order row : rows) {
      assertThat(keys.add(row.id())).as("%s is the only row of its key", row).isTrue();
      assertThat(row.revision())
          .as("the revision of %s", row)
          .isGreaterThanOrEqualTo(
              revisions.getOrDefault(row.id(), 0L) + (present.contains(row.id()) ? 0 : 1));
      revisions.put(row.id(), row.revision());
    }
    assertThat(
            present.stream()
                .filter(
                    id ->
                        !keys.contains(id)
                            && storm.site.orders().lastDeleteOf(id) <= revisions.get(id)))
        .as("rows that went without a delete")
        .isEmpty();
    present = keys;
    scans++;
    storm.note("scanned %d rows".formatted(rows.size()));
    return rows;
  }
}
