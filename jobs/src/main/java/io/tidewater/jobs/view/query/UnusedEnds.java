package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** The ends of a job that is built only to see that it can be. */
record UnusedEnds(StreamExecutionEnvironment environment) implements QueryEnds {
  @Override
  public DataStream<RowData> read(ReadableTable table) {
    return steps().flatMap((step, out) -> {}, InternalTypeInfo.of(table.rowType()));
  }

  @Override
  public DataStreamSink<?> write(DataStream<RowData> rows) {
    return rows.sinkTo(new DiscardingSink<>());
  }

  @Override
  public DataStream<?> steps() {
    return environment.fromSequence(0, 0);
  }
}
