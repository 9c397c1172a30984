package io.tidewater.jobs.pipeline;

import java.util.List;
import java.util.function.Function;

/**
 * Keeps every version of each key with its interval, and the changes in a second table.
 *
 * @param track the columns that open an interval; empty for all of the user's but the event time
 *     and the order
 */
public record HistoryKind(List<String> track, String changesTable) implements TargetKind {
  @Override
  public String word() {
    return "history";
  }

  @Override
  public List<TargetTable> tables(String name) {
    return List.of(
        new TargetTable(name, TableRole.INTERVALS),
        new TargetTable(changesTable, TableRole.CHANGES));
  }

  @Override
  public AggregatedColumns aggregatedColumns() {
    return AggregatedColumns.NONE;
  }

  @Override
  public boolean outputHas(String column) {
    return !IntervalColumns.isTaken(column);
  }

  @Override
  public <T> T match(
      Function<IngestKind, T> ingest,
      Function<UpsertKind, T> upsert,
      Function<RollupKind, T> rollup,
      Function<HistoryKind, T> history) {
    return history.apply(this);
  }
}
