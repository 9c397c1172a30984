package io.tidewater.jobs.restate;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.rollup.ResultChanges;
import io.tidewater.jobs.rollup.ResultSinks;
import io.tidewater.jobs.rollup.RollupTables;
import io.tidewater.jobs.rollup.WindowGuard;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.rollup.Restatement;
import io.tidewater.operators.rollup.Span;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Recomputes a rollup's closed windows from its events table, beside its jobs. It needs neither
 * Kafka nor Flink. The windows change in one snapshot, so after a crash it is simply run again.
 */
public final class Restate {
  /**
   * What was done.
   *
   * @param removed rows whose events are gone, or now belong to a longer session
   * @param leftOpen whether the range reaches windows that have not closed, and are the live job's
   * @param refusal why some rows were not restated; empty if all were
   */
  public record Outcome(long written, long removed, boolean leftOpen, Optional<String> refusal) {
    /** In sentences. */
    public String text() {
      return String.format(
          Locale.ROOT,
          "Restated %,d rows, and removed %,d.%s",
          written,
          removed,
          leftOpen
              ? " The range reaches windows that have not closed, which are left to the live job."
              : "");
    }
  }

  /** The times from one instant up to, and not including, another. */
  public record Range(Instant from, Instant to) {}

  private Restate() {}

  /**
   * Gives the table the file's aggregates, and restates the windows that overlap the range.
   *
   * @param scratch a directory on local disk
   * @throws InputException if the pipeline is no rollup
   */
  public static Outcome run(Pipeline pipeline, Range range, OnHarm onHarm, Path scratch)
      throws IOException {
    if (!(pipeline.target().kind() instanceof RollupKind rollup)) {
      throw new InputException(
          "Only a rollup has windows to restate, and %s is not a rollup."
              .formatted(pipeline.name()));
    }
    try (OpenCatalog open = Catalogs.open(pipeline.catalog())) {
      if (Catalogs.find(open.catalog(), rollup.eventsTable()).isEmpty()) {
        throw new TableConflictException(
            "Table %s does not exist yet. `tidewater run` creates it."
                .formatted(rollup.eventsTable()));
      }
    }
    PreparedTables tables = PreparedTables.prepare(pipeline, Redefinition.ACCEPTED, scratch);
    // A row's version is the events table's sequence number, and these rows must beat all so far.
    try (DirectSink events =
        tables
            .sink(tables.rows(), ProgressKeys.RESTATE)
            .columns(tables.rowColumns())
            .build()
            .openDirect()) {
      events.write(
          new Change.Read(
              new Advance(Map.of(), List.of(), Map.of(ProgressKeys.RESTATEMENTS, 1L), List.of())));
      events.commit();
    }
    RollupTables rollupTables = RollupTables.of(tables, rollup.spec());
    TableSink sink =
        ResultSinks.recomputed(tables, rollup.spec(), ProgressKeys.RESTATE)
            .tombstoneRetention(pipeline.target().tombstoneRetention())
            .build();
    try (OpenCatalog catalog = tables.output().openCatalog();
        DirectSink results = sink.openDirect()) {
      Table stored = tables.output().loadFrom(catalog);
      Instant watermark =
          Objects.requireNonNullElse(
              TableProgress.of(stored, ProgressKeys.LIVE).watermark(), Instant.MIN);
      Instant to = range.to;
      if (!watermark.isAfter(range.from)) {
        return new Outcome(0, 0, true, Optional.empty());
      }
      Table events = tables.rows().loadFrom(catalog);
      Map<RowKind, Long> passed = new EnumMap<>(RowKind.class);
      WindowGuard guard =
          rollupTables.guard(
              stored,
              events,
              onHarm,
              row -> {
                passed.merge(row.getRowKind(), 1L, Long::sum);
                ResultChanges.pass(row, results::write);
              });
      Restatement.Result result =
          new Restatement(rollup.spec(), rollupTables.snapshotOf(stored, events, Map.of()), guard)
              .run(
                  new Span(micros(range.from), micros(to.isAfter(watermark) ? watermark : to)),
                  Restatement.Eventless.REMOVE);
      Optional<String> refusal =
          guard
              .finish()
              .map(
                  loss ->
                      loss
                          + " Leave them out of the range. To recompute them from the events that are there, add --force.");
      results.commit();
      return new Outcome(
          passed.getOrDefault(RowKind.INSERT, 0L),
          passed.getOrDefault(RowKind.DELETE, 0L),
          to.isAfter(watermark) || result.open() != null,
          refusal);
    }
  }

  private static long micros(Instant instant) {
    return DateTimeUtil.microsFromInstant(instant);
  }
}
