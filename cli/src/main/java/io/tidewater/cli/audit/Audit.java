package io.tidewater.cli.audit;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.changelog.LaterColumns;
import io.tidewater.jobs.decoding.ReadOnlyDecoder;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Compares a pipeline's tables with what Kafka's records should have made of them. */
public final class Audit {
  private Audit() {}

  /**
   * Audits the snapshots that the progress was read from, and changes nothing.
   *
   * @param directory takes a scratch file
   * @param limit how many faults of each table to list
   */
  public static Report run(
      PipelineProgress progress, Catalog catalog, KafkaAccess kafka, Path directory, int limit)
      throws IOException {
    Pipeline pipeline = progress.pipeline();
    Table output = existing(progress.table(), pipeline.table().name());
    Table table = pipeline.rollup() == null ? LaterColumns.in(output, pipeline) : output;
    Table rowsTable =
        LaterColumns.in(existing(progress.rowsTable(), TableSetup.rowsTable(pipeline)), pipeline);
    ReadOnlyDecoder decoder = new ReadOnlyDecoder(pipeline, rowsTable);
    try (Scratch scratch = new Scratch(directory)) {
      if (pipeline.history() != null) {
        Table changes = IntervalAudit.changesOf(table, rowsTable);
        Findings intervals = new IntervalAudit(pipeline, table, changes, scratch, limit).run();
        return new RowAudit(progress, catalog, changes, decoder, scratch, limit)
            .run(kafka, catalog, truth -> {})
            .after(intervals);
      }
      RowAudit rows = new RowAudit(progress, catalog, rowsTable, decoder, scratch, limit);
      if (pipeline.rollup() == null) {
        return rows.run(kafka, catalog, truth -> {});
      }
      WindowAudit windows =
          new WindowAudit(
              progress, pipeline.rollup().spec(), table, decoder.declared(), scratch, limit);
      Report events = rows.run(kafka, catalog, windows::add);
      return events.after(windows.finish(events.isComplete, rows.hasErasures()));
    }
  }

  private static Table existing(@Nullable Table table, String name) {
    if (table == null) {
      throw CommandException.failed(
          "Table %s does not exist yet. `tidewater run` creates it.".formatted(name));
    }
    return table;
  }
}
