package io.tidewater.jobs.pipeline;

import java.util.List;
import java.util.function.Function;

/** Keeps the newest row of each key, or with partial updates the newest value of each column. */
public record UpsertKind(Updates updates) implements TargetKind {
  /** What {@code upsert.partial} says that a record does to its row. */
  public enum Updates {
    /** The file does not say. A record replaces the row, unless that is evidently a mistake. */
    UNSTATED,
    WHOLE,
    PARTIAL
  }

  @Override
  public String word() {
    return "upsert";
  }

  @Override
  public List<TargetTable> tables(String name) {
    return List.of(new TargetTable(name, TableRole.ROWS));
  }

  @Override
  public AggregatedColumns aggregatedColumns() {
    return AggregatedColumns.NONE;
  }

  @Override
  public boolean outputHas(String column) {
    return true;
  }

  @Override
  public <T> T match(
      Function<IngestKind, T> ingest,
      Function<UpsertKind, T> upsert,
      Function<RollupKind, T> rollup,
      Function<HistoryKind, T> history) {
    return upsert.apply(this);
  }
}
