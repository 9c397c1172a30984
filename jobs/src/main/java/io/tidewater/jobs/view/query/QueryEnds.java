package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;

/** Where a query's rows come from, and where they go, once it is added to a job. */
public interface QueryEnds {
  /**
   * The changelog of an input or, in a batch, its rows, in the types of the sink. The table has
   * only the columns that the query uses, and a key only if that is among them.
   */
  DataStream<RowData> read(ReadableTable table);

  /** Takes the query's changelog or, in a batch, its rows, in the types of the sink. */
  DataStreamSink<?> write(DataStream<RowData> rows);

  /** An element for each step of the inputs, for every task. A batch is never asked for them. */
  default DataStream<?> steps() {
    throw new UnsupportedOperationException("Only a stream has steps");
  }
}
