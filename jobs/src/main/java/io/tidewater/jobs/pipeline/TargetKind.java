package io.tidewater.jobs.pipeline;

import java.util.List;
import java.util.function.Function;

/**
 * What a target makes of its records: the pipeline file's {@code job}.
 *
 * <p>Code that treats the kinds differently goes by their {@link #tables}, or calls {@link #match}.
 * So a new kind does not compile until each of those places handles it.
 */
public sealed interface TargetKind permits IngestKind, UpsertKind, RollupKind, HistoryKind {
  /** The value of {@code job}. Savepoints hold it. */
  String word();

  /** Its tables, beginning with the one that has the given {@code table.name}. */
  List<TargetTable> tables(String name);

  /** The columns that it aggregates the decoded rows by. */
  AggregatedColumns aggregatedColumns();

  /** Whether the first of its tables has this column of the decoded rows, with the same values. */
  boolean outputHas(String column);

  /** Calls the function for this kind. */
  <T> T match(
      Function<IngestKind, T> ingest,
      Function<UpsertKind, T> upsert,
      Function<RollupKind, T> rollup,
      Function<HistoryKind, T> history);
}
