package io.tidewater.jobs.rollup;

import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.streams.progress.ProgressKeys;

/** The sinks of a rollup's results. */
public final class ResultSinks {
  private ResultSinks() {}

  /** For the live job. It commits after the events table, so it is never ahead of that. */
  static TableSink live(PreparedTables tables, Rollup rollup) {
    return builder(tables, rollup, ProgressKeys.LIVE).commitAfter(tables.rows().name()).build();
  }

  /**
   * For windows that were recomputed from the events table. Repair, restate and a backfill may each
   * write one session at once, and differ on its start, so sessions are kept from overlapping.
   */
  public static TableSinkBuilder recomputed(PreparedTables tables, Rollup rollup, String job) {
    TableSinkBuilder sink = builder(tables, rollup, job);
    return rollup.windows() instanceof Windows.Sessions
        ? sink.disjoint(Rollup.WINDOW_START.name(), Rollup.WINDOW_END.name())
        : sink;
  }

  private static TableSinkBuilder builder(PreparedTables tables, Rollup rollup, String job) {
    TableSinkBuilder sink =
        tables
            .withPublishChecks(tables.sink(tables.output(), job))
            .columns(TableSetup.outputSchema(tables.pipeline()))
            .key(rollup.key().toArray(String[]::new))
            .nullableInKey(rollup.groupBy())
            .orderBy(Rollup.ORDER_BY.toArray(String[]::new))
            .uid("results");
    // Only a session's row can be replaced by one with another key.
    return rollup.windows() instanceof Windows.Sessions ? sink : sink.withoutDeletes();
  }
}
