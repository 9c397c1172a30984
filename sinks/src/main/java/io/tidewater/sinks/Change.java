package io.tidewater.sinks;

import io.tidewater.sinks.progress.Advance;
import org.apache.flink.table.data.RowData;

/**
 * What the sink takes. Rows are of the sink's {@link TableSink#rowType}; their kind is not read.
 */
public sealed interface Change {

  /** A row to append or, if the sink has a key, to keep if it is its key's newest. */
  record Upsert(RowData row) implements Change {}

  /** Deletes the key's rows up to this row's version. Only key and version columns are read. */
  record Delete(RowData row) implements Change {}

  /** Offsets and counts, which are stored in the same snapshot as the rows sent with them. */
  record Read(Advance advance) implements Change {}
}
