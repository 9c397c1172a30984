package io.tidewater.jobs.rollback;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.progress.SnapshotLineage;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.Rollback;
import io.tidewater.streams.progress.ProgressKeys;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * A checked plan to take a pipeline back to an earlier snapshot of its table. Making one changes
 * nothing; a {@link TableConflictException} says why there can be none.
 *
 * @param steps one for each table, the pipeline's own first
 */
public record RollbackPlan(List<Step> steps) {

  /**
   * What becomes of one table.
   *
   * @param to null to leave the table empty
   * @param undone the number of snapshots after that one
   * @param before the live job's progress now
   */
  public record Step(
      String table, @Nullable Snapshot to, int undone, Progress before, Progress after) {}

  /** To the snapshot of the pipeline's table that the target names. */
  public static RollbackPlan to(PipelineProgress pipelineProgress, RollbackTarget target) {
    Table table = pipelineProgress.table();
    Snapshot snapshot = target.in(pipelineProgress.pipeline().target().table().name(), table);
    return plan(
        pipelineProgress,
        new SnapshotLineage(Objects.requireNonNull(table)),
        snapshot,
        target.timeAt(snapshot));
  }

  /** For a view, whose next run computes it afresh. */
  public static RollbackPlan ofView(String name, @Nullable Table table, RollbackTarget target) {
    Snapshot snapshot = target.in(name, table);
    if (ViewDefinition.hadOtherColumns(Objects.requireNonNull(table), snapshot)) {
      throw new TableConflictException(
          "At snapshot %s, view %s had other columns or another key, which a rollback does not bring back. Choose a later snapshot, or put the earlier query back and run the view."
              .formatted(snapshot.snapshotId(), name));
    }
    return new RollbackPlan(
        List.of(
            step(
                name,
                new SnapshotLineage(table),
                snapshot,
                TableProgress.of(table, ProgressKeys.LIVE))));
  }

  /** Back to {@code main} as it is, which drops the commits that are held back from it. */
  public static RollbackPlan toPublished(PipelineProgress pipelineProgress) {
    Table table = Objects.requireNonNull(pipelineProgress.table());
    Snapshot published = table.currentSnapshot();
    Step step =
        new Step(
            pipelineProgress.pipeline().target().table().name(),
            published,
            0,
            pipelineProgress.staged().live(),
            pipelineProgress.live());
    if (published != null || !pipelineProgress.pipeline().target().isDerived()) {
      return withRowsTable(
          pipelineProgress,
          step,
          published == null ? Instant.MIN : SnapshotLineage.timeOf(published));
    }
    // With nothing published, all rows go, unless they were there before this table.
    Table rows = pipelineProgress.rowsTable();
    return new RollbackPlan(
        rows == null || TableSetup.isRebuilt(table)
            ? List.of(step)
            : List.of(
                step,
                new Step(
                    pipelineProgress.pipeline().target().rowsTable().name(),
                    null,
                    new SnapshotLineage(rows).snapshots().size(),
                    step.before(),
                    Progress.NONE)));
  }

  /** Where the live job will resume. */
  public Progress after() {
    return steps.get(0).after();
  }

  /**
   * Rolls the tables back. No job may be writing them, and none may restore its state afterwards.
   * After a crash half-way, the same rollback is planned and applied again.
   */
  public void apply(Catalog catalog) {
    List<Step> inOrder = new ArrayList<>(steps);
    if (steps.get(0).undone() == 0) {
      // A discard drops its branch last, so that after a crash there is still something to discard.
      Collections.reverse(inOrder);
    }
    for (Step step : inOrder) {
      Snapshot to = step.to();
      if (to != null) {
        Rollback.to(catalog, step.table(), to.snapshotId());
      } else if (step.undone() == 0) {
        Rollback.discardStaged(catalog, step.table());
      } else {
        var table =
            ((HasTableOperations) catalog.loadTable(TableIdentifier.parse(step.table())))
                .operations();
        TableMetadata base = table.current();
        table.commit(
            base, TableMetadata.buildFrom(base).removeRef(SnapshotRef.MAIN_BRANCH).build());
      }
    }
  }

  private static RollbackPlan plan(
      PipelineProgress pipelineProgress, SnapshotLineage lineage, Snapshot target, Instant time) {
    return withRowsTable(
        pipelineProgress,
        step(
            pipelineProgress.pipeline().target().table().name(),
            lineage,
            target,
            pipelineProgress.staged().live()),
        time);
  }

  // The results go first, because the events table may never be behind them.
  private static RollbackPlan withRowsTable(
      PipelineProgress pipelineProgress, Step results, Instant time) {
    Pipeline pipeline = pipelineProgress.pipeline();
    Table events = pipelineProgress.rowsTable();
    if (!pipeline.target().isDerived() || (events == null && results.after().topics().isEmpty())) {
      return new RollbackPlan(List.of(results));
    }
    String name = pipeline.target().rowsTable().name();
    if (events == null) {
      throw new TableConflictException(
          "Table %s, which has the %s's %s, does not exist."
              .formatted(
                  name,
                  pipeline.target().kind().word(),
                  pipeline.target().rowsTable().role().word()));
    }
    return new RollbackPlan(List.of(results, ofEvents(name, events, results.after(), time)));
  }

  /**
   * Several snapshots can have the results' offsets, since replay and upkeep commit too. Those that
   * came after the time are undone.
   */
  private static Step ofEvents(String name, Table events, Progress results, Instant time) {
    SnapshotLineage lineage = new SnapshotLineage(events);
    List<Snapshot> all = lineage.snapshots();
    Progress before = TableProgress.of(events, ProgressKeys.LIVE);
    int first = lineage.firstThat(progress -> progress.covers(results));
    int end = lineage.firstThat(progress -> !results.covers(progress));
    if (first < end) {
      Snapshot target =
          all.subList(first, end).stream()
              .filter(snapshot -> !SnapshotLineage.timeOf(snapshot).isAfter(time))
              .reduce(all.get(first), (older, newer) -> newer);
      return step(name, lineage, target, before);
    }
    if (results.topics().isEmpty() && (all.isEmpty() || isFirst(all.get(0)))) {
      return new Step(name, null, all.size(), before, Progress.NONE);
    }
    throw new TableConflictException(
        "Table %s has no snapshot with the offsets of that one, so the two tables cannot go back together. Choose %s snapshot."
            .formatted(name, first == all.size() ? "an earlier" : "a later"));
  }

  /** Some engines drop the id of a parent that has expired, whose rows the table still has. */
  private static boolean isFirst(Snapshot snapshot) {
    Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
    return snapshot.parentId() == null
        && summary
            .getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0")
            .equals(summary.get(SnapshotSummary.TOTAL_RECORDS_PROP));
  }

  private static Step step(
      String table, SnapshotLineage lineage, Snapshot target, Progress before) {
    int undone = lineage.snapshots().size() - 1 - lineage.snapshots().indexOf(target);
    Progress after;
    try {
      after = lineage.liveAt(target);
    } catch (TableConflictException e) {
      throw new TableConflictException(
          "The offsets of table %s at snapshot %s are not known: another engine wrote it, and the job's snapshots before it have expired. Choose a later snapshot."
              .formatted(table, target.snapshotId()));
    }
    if (lineage.hasErasedLateEventsAfter(target)) {
      throw new TableConflictException(
          "Snapshot %s of table %s is from before an erasure, whose deletes a rollback would undo for good. Choose a later snapshot."
              .formatted(target.snapshotId(), table));
    }
    return new Step(table, target, undone, before, after);
  }
}
