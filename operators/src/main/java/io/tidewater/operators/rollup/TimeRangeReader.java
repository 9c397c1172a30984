package io.tidewater.operators.rollup;

import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;

/** Reads a rollup's events or results by time, from one snapshot of their table. */
public interface TimeRangeReader {

  /**
   * Passes on at least the rows whose event time is in one of the spans, or whose window overlaps
   * one. A row is not reused, and needs values only in the columns that the rollup looks at.
   */
  void scan(List<Span> spans, Consumer<RowData> consumer);

  /** Whether events may have been erased that the results still count. */
  default boolean hasErasures() {
    return false;
  }
}
