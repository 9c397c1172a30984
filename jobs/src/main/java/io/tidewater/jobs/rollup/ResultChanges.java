package io.tidewater.jobs.rollup;

import io.tidewater.operators.rollup.Rollup;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.streams.progress.Counts;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a rollup's results into the sink's terms, and makes an overflow known. */
public final class ResultChanges implements FlatMapFunction<RowData, Change> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(ResultChanges.class);

  @Override
  public void flatMap(RowData row, Collector<Change> changes) {
    pass(row, changes::collect);
  }

  public static void pass(RowData row, Consumer<Change> changes) {
    changes.accept(
        row.getRowKind() == RowKind.DELETE ? new Change.Delete(row) : new Change.Upsert(row));
    int overflow = row.getArity() - Rollup.ORDER_BY.size() - 1;
    if (!row.isNullAt(overflow)) {
      LOG.warn(
          "{} overflowed in a window from {}, and is null",
          row.getString(overflow),
          row.getTimestamp(0, 6));
      changes.accept(
          new Change.Read(
              new Advance(Map.of(), List.of(), Map.of(Counts.OVERFLOWED, 1L), List.of())));
    }
  }
}
