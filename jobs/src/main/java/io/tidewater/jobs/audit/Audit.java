package io.tidewater.jobs.audit;

import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.rows.RowAudit;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.windows.WindowAudit;
import io.tidewater.jobs.changelog.ColumnsAddedOnUpgrade;
import io.tidewater.jobs.decoding.ReadOnlyDecoder;
import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.rollup.Rollup;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Compares a pipeline's tables with what Kafka's records should have made of them. */
public final class Audit {
  private interface Run {
    AuditReport on(Audit audit) throws IOException;
  }

  private final PipelineProgress progress;
  private final Catalog catalog;
  private final KafkaAccess kafka;
  private final ScratchDatabase scratch;
  private final int limit;
  private final Table output;
  private final Table rowsTable;
  private final ReadOnlyDecoder decoder;

  private Audit(
      PipelineProgress progress,
      Catalog catalog,
      KafkaAccess kafka,
      ScratchDatabase scratch,
      int limit) {
    Pipeline pipeline = progress.pipeline();
    this.progress = progress;
    this.catalog = catalog;
    this.kafka = kafka;
    this.scratch = scratch;
    this.limit = limit;
    this.output = existing(progress.table(), pipeline.target().output());
    this.rowsTable =
        ColumnsAddedOnUpgrade.in(
            existing(progress.rowsTable(), pipeline.target().rowsTable()), pipeline);
    this.decoder = new ReadOnlyDecoder(pipeline, rowsTable);
  }

  /**
   * Audits the snapshots that the progress was read from, and changes nothing.
   *
   * @param directory takes a scratch file
   * @param limit how many faults of each table to list
   */
  public static AuditReport run(
      PipelineProgress progress, Catalog catalog, KafkaAccess kafka, Path directory, int limit)
      throws IOException {
    Run run =
        progress
            .pipeline()
            .target()
            .kind()
            .<Run>match(
                ingest -> Audit::ofRows,
                upsert -> Audit::ofRows,
                rollup -> audit -> audit.ofWindows(rollup.spec()),
                history -> audit -> audit.ofIntervals(history));
    try (ScratchDatabase scratch = new ScratchDatabase(directory)) {
      return run.on(new Audit(progress, catalog, kafka, scratch, limit));
    }
  }

  private AuditReport ofRows() throws IOException {
    return rowAudit(rowsTable).run(kafka, catalog, truth -> {});
  }

  private AuditReport ofWindows(Rollup rollup) throws IOException {
    RowAudit rows = rowAudit(rowsTable);
    WindowAudit windows =
        new WindowAudit(progress, rollup, output, decoder.declared(), scratch, limit);
    AuditReport events = rows.run(kafka, catalog, windows::add);
    return events.after(windows.finish(events.isComplete(), rows.hasErasures()));
  }

  private AuditReport ofIntervals(HistoryKind history) throws IOException {
    Table table = ColumnsAddedOnUpgrade.in(output, progress.pipeline());
    Table changes = IntervalAudit.changesOf(table, rowsTable);
    TableFindings intervals =
        new IntervalAudit(progress.pipeline(), history, table, changes, scratch, limit).run();
    return rowAudit(changes).run(kafka, catalog, truth -> {}).after(intervals);
  }

  private RowAudit rowAudit(Table table) {
    return new RowAudit(progress, catalog, table, decoder, scratch, limit);
  }

  private static Table existing(@Nullable Table table, TargetTable wanted) {
    if (table == null) {
      throw new RefusedException(
          "Table %s does not exist yet. `tidewater run` creates it.".formatted(wanted.name()));
    }
    return table;
  }
}
