package io.tidewater.jobs.status;

import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.progress.BackfilledTimes;
import io.tidewater.jobs.progress.InputLag;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.table.RecordedRollup;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.view.ViewLineage;
import io.tidewater.sinks.view.ViewProgress;
import io.tidewater.streams.progress.ProgressKeys;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Whether a view is complete up to an instant: each of its inputs was, at the snapshot that the
 * view has reached. It has only the tables to go by, so any late event that awaits repair counts.
 *
 * @param obstacle why it is not, as the end of a sentence; null if it is
 * @param isHopeless whether waiting cannot end the obstacle, which is then in whole sentences
 * @param provisos sentences on what a complete view may still lack
 */
public record ViewCompleteness(
    @Nullable String obstacle, boolean isHopeless, List<String> provisos) {
  /** Loads the view's table and all that it is computed from. */
  public static ViewCompleteness of(ViewPipeline view, Catalog catalog, Instant until) {
    Table table = Catalogs.find(catalog, view.table().name()).orElse(null);
    if (table == null) {
      return new ViewCompleteness("the table does not exist yet", false, List.of());
    }
    ViewTableSetup.requireToBeOwn(view, table);
    Walk walk = new Walk(catalog, until);
    Optional<String> obstacle =
        ViewTableSetup.awaitsRebuild(view, table)
            ? Optional.of("it has yet to be computed for the file's query")
            : walk.ofView(view.table().name(), table);
    if (!walk.losses.isEmpty()) {
      return new ViewCompleteness(String.join(" ", walk.losses), true, List.of());
    }
    String staged =
        Staging.isHolding(table) ? "new data is staged (see `tidewater publish`), and " : "";
    return new ViewCompleteness(
        obstacle.map(staged::concat).orElse(null), false, List.copyOf(walk.provisos));
  }

  private static final class Walk {
    private final Catalog catalog;
    private final Instant until;
    private final Set<String> losses = new LinkedHashSet<>();
    private final Set<String> provisos = new LinkedHashSet<>();

    /** Views may share an input, and then the paths to it multiply. */
    private final Set<List<Object>> seen = new HashSet<>();

    Walk(Catalog catalog, Instant until) {
      this.catalog = catalog;
      this.until = until;
    }

    Optional<String> ofView(String name, Table view) {
      ViewProgress progress = ViewProgress.of(view).orElse(null);
      if (progress == null) {
        return Optional.of("view " + name + " has not been computed yet");
      }
      if (ViewLineage.isEdited(view)) {
        return Optional.of(
            "another engine has changed view " + name + ", whose next start computes it afresh");
      }
      // Every input is looked at, so that a loss in one shows while another is behind.
      List<String> obstacles = new ArrayList<>();
      progress
          .inputs()
          .forEach(
              (input, reached) -> {
                if (seen.add(List.of(input, reached))) {
                  ofInput(input, reached.snapshot())
                      .ifPresent(
                          why ->
                              obstacles.add(
                                  "as far as %s has read %s, %s".formatted(name, input, why)));
                }
              });
      return obstacles.stream().findFirst();
    }

    private Optional<String> ofInput(String name, @Nullable Long reached) {
      Table now = Catalogs.find(catalog, name).orElse(null);
      if (now == null) {
        return Optional.of("that table no longer exists");
      }
      if (reached != null && !SnapshotUtil.currentAncestorIds(now).contains(reached)) {
        return Optional.of("it was at a snapshot that has since expired or been undone");
      }
      boolean isView = ViewDefinition.in(now.properties()).isPresent();
      if (reached == null) {
        return isView || TableSetup.isOfPipeline(now) || now.currentSnapshot() != null
            ? Optional.of("it has no rows yet")
            : withoutWatermark(name, true);
      }
      Table then = TableScans.asOf(now, reached);
      if (isView) {
        return ofView(name, then);
      }
      JobsProgress jobs = JobsProgress.of(then, rowsBeside(name, then));
      if (jobs.live().topics().isEmpty() && jobs.live().watermark() == null) {
        // A table that only backfills write never gets one.
        boolean awaitsJob = TableSetup.isOfPipeline(now) && jobs.backfill().equals(Progress.NONE);
        return awaitsJob || !TableProgress.of(now, ProgressKeys.LIVE).topics().isEmpty()
            ? Optional.of("it has no watermark yet")
            : withoutWatermark(
                name,
                InputLag.of(name, now, reached)
                    .since()
                    .map(since -> since.isAfter(until))
                    .orElse(true));
      }
      noteLosses(name, jobs, now);
      return ofStream(then, jobs);
    }

    private Optional<String> ofStream(Table table, JobsProgress jobs) {
      Instant watermark = jobs.live().watermark();
      if (watermark == null || watermark.isBefore(until)) {
        return Optional.of(
            watermark == null ? "it has no watermark yet" : "its watermark is at " + watermark);
      }
      String topic = jobs.live().notes().getOrDefault(ProgressKeys.HELD_IN, "");
      long unread = topic.isEmpty() ? 0 : jobs.unreadRepairs(topic);
      if (unread > 0) {
        return Optional.of("late events await `tidewater repair` (" + unread + ")");
      }
      return Optional.ofNullable(jobs.repair().notes().get(ProgressKeys.WAITING_SINCE))
          .filter(since -> Instant.parse(since).isBefore(until))
          .map(since -> "a late event from " + since + " waits for its window to close")
          .or(
              () ->
                  BackfilledTimes.in(table, jobs.backfill())
                      .filter(
                          times ->
                              Instant.EPOCH
                                  .plus(times.pending().start(), ChronoUnit.MICROS)
                                  .isBefore(until))
                      .map(times -> "backfilled events await their windows"));
    }

    /** Such a table is complete up to an instant once that has passed. */
    private Optional<String> withoutWatermark(String name, boolean hasAllCommitsUntilThen) {
      provisos.add(
          "Table %s has no watermark, so only what was committed to it by then counts."
              .formatted(name));
      if (until.isAfter(Instant.now())) {
        return Optional.of("it has no watermark, and that time has not come");
      }
      return hasAllCommitsUntilThen
          ? Optional.empty()
          : Optional.of("commits from before then are missing");
    }

    private void noteLosses(String name, JobsProgress then, Table now) {
      boolean isAggregated = RecordedRollup.isIn(now);
      List<String> lost = Losses.of(then, now, isAggregated);
      if (lost.isEmpty()) {
        return;
      }
      if (Losses.areAccepted(
          Losses.of(JobsProgress.of(now, rowsBeside(name, now)), now, isAggregated), now)) {
        provisos.add("Table %s has accepted losses.".formatted(name));
      } else {
        losses.add(
            "Table %s lacks records: %s%s. Send them again if you can. Then `tidewater status --accept-losses` for that table's pipeline lets `wait` pass."
                .formatted(name, lost.get(0), lost.size() > 1 ? ", and more" : ""));
      }
    }

    /** A rollup's backfill and replay write its events, which only a default name leads to. */
    private Table rowsBeside(String name, Table table) {
      return RecordedRollup.isIn(table)
          ? Catalogs.find(catalog, name + "_events").orElse(table)
          : table;
    }
  }
}
