package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.publish.CheckKind;
import io.tidewater.jobs.publish.Publication;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Shows whether data is staged, and which check keeps it from {@code main}. */
final class PublishGauges {
  private final MetricGroup metrics;
  private volatile @Nullable Publication last;
  private boolean isShown;

  PublishGauges(MetricGroup metrics) {
    this.metrics = metrics;
  }

  /** The gauges appear with the first call. */
  void show(Publication publication) {
    last = publication;
    if (!isShown) {
      isShown = true;
      metrics.gauge("publishHeldMillis", this::heldMillis);
      for (CheckKind check : CheckKind.values()) {
        addCheck(
            check.word(),
            now -> now.failures().stream().anyMatch(finding -> finding.check() == check));
      }
      addCheck("diverged", Publication::hasDiverged);
    }
  }

  /** For a table that is gone, which has nothing staged. */
  void clear() {
    last = null;
  }

  private void addCheck(String name, Predicate<Publication> hasFailed) {
    metrics
        .addGroup("check", name)
        .gauge(
            "publishCheckFailed",
            () -> Optional.ofNullable(last).filter(hasFailed).isPresent() ? 1 : 0);
  }

  private long heldMillis() {
    Instant since = Optional.ofNullable(last).map(Publication::heldSince).orElse(null);
    return since == null ? 0 : Math.max(0, Duration.between(since, Instant.now()).toMillis());
  }
}
