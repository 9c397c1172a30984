package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.Progress;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** Decides whether a batch goes into a table. Flink's job id and checkpoint number play no part. */
final class BatchAdmission {

  private BatchAdmission() {}

  /**
   * True to commit the batch, false to skip it.
   *
   * @throws ConflictException if committing could lose or double rows
   */
  static boolean admits(
      Batch batch, Origin origin, SinkLayout layout, Table table, TableMetadata head) {
    if (!batch.tableId().equals(head.uuid())) {
      throw refusal(
          layout, "it was dropped and recreated, or Flink's state belongs to another table");
    }
    StoredProgress stored = StoredProgress.read(table, head);
    Progress inTable = stored.of(layout.job());
    if (origin == Origin.RESTORED && (batch.isEmpty() || isPast(inTable, batch.progress()))) {
      return false;
    }
    if (!batch.isEmpty() && inTable.batch().includes(batch.progress().batch())) {
      return false;
    }
    if (!inTable.batch().id().equals(batch.predecessor())) {
      long expected = batch.progress().batch().number() - (batch.isEmpty() ? 0 : 1);
      throw refusal(
          layout,
          inTable.batch().number() < expected
              ? "it is at batch %d and the job at %d, so it was rolled back, or dropped and recreated"
                  .formatted(inTable.batch().number(), expected)
              : "its batch %d is not from this job, so a second copy of the pipeline has written it. Stop one of the two"
                  .formatted(inTable.batch().number()));
    }
    Optional<String> misfit = inTable.misfit(batch.advance());
    if (misfit.isPresent()) {
      throw refusal(
          layout,
          isView(layout) ? "Flink's state is not that of its current snapshot" : misfit.get());
    }
    // Only a build's first step is sure to replace all rows.
    if (isView(layout)
        && batch.advance().ranges().stream().anyMatch(steps -> steps.from() > 0)
        && stored.isEditedSinceTruncate(head)) {
      throw refusal(
          layout, "another engine has changed its rows, so they no longer equal its query");
    }
    for (BatchPart part : batch.parts()) {
      // Rows may have lost to others that the rollback took away.
      if (part.bases() != null && part.bases().rows().isRolledBackIn(table, head)) {
        throw refusal(layout, "it was rolled back under the running job");
      }
    }
    return !batch.isEmpty();
  }

  /**
   * Whether the table holds all that a job had read. Without offsets, only its own run can tell.
   */
  static boolean isPast(Progress inTable, Progress job) {
    return inTable.batch().includes(job.batch())
        || (!inTable.topics().isEmpty()
            && inTable.batch().number() >= job.batch().number()
            && inTable.covers(job));
  }

  private static boolean isView(SinkLayout layout) {
    return layout.key().equals(List.of(ViewDefinition.KEY_COLUMN));
  }

  static ConflictException refusal(SinkLayout layout, String reason) {
    return isView(layout)
        ? ConflictException.of(
            "Stopped writing view %s: %s. Nothing wrong was written. To compute it afresh, start without Flink state (--from-table)."
                .formatted(layout.tableName(), reason))
        : refusal(layout.tableName(), reason);
  }

  static ConflictException refusal(String tableName, String reason) {
    return ConflictException.of(
        "Stopped writing table %s: %s. Nothing is lost or doubled. To resume from the offsets in the table, start without Flink state (--from-table)."
            .formatted(tableName, reason));
  }
}
