package io.tidewater.jobs.pipeline;

import io.tidewater.operators.rollup.Rollup;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Aggregates events over windows, and keeps the events in a second table. */
public record RollupKind(Rollup spec, String eventsTable) implements TargetKind {
  @Override
  public String word() {
    return "rollup";
  }

  @Override
  public List<TargetTable> tables(String name) {
    return List.of(
        new TargetTable(name, TableRole.WINDOWS), new TargetTable(eventsTable, TableRole.EVENTS));
  }

  @Override
  public AggregatedColumns aggregatedColumns() {
    return new AggregatedColumns(
        Set.copyOf(spec.columnsUsed()), spec.groupBy(), spec.dedupeBy(), spec.copiesBy());
  }

  @Override
  public boolean outputHas(String column) {
    return spec.groupBy().contains(column);
  }

  @Override
  public <T> T match(
      Function<IngestKind, T> ingest,
      Function<UpsertKind, T> upsert,
      Function<RollupKind, T> rollup,
      Function<HistoryKind, T> history) {
    return rollup.apply(this);
  }
}
