package io.tidewater.streams.internal.flow;

import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The way from a topic to the sink of decoded rows, which the built-in jobs and {@code TableStream}
 * share. Savepoints find each operator's state by its uid, so never change one.
 *
 * <pre>
 * source ─ late split ─ side topics ─ progress recorder ─ sink
 * </pre>
 *
 * @param lateSplit marks the rows that go to the repair topic; null if none do
 */
public record RowFlow(
    ReadingSource source,
    @Nullable ProcessFunction<Reading, Reading> lateSplit,
    OneInputStreamOperator<Reading, Reading> sideTopics,
    ProgressRecorder recorder,
    String uidPrefix) {

  /** For a job that has only this flow, so that its uids need no prefix. */
  public RowFlow(
      ReadingSource source,
      @Nullable ProcessFunction<Reading, Reading> lateSplit,
      OneInputStreamOperator<Reading, Reading> sideTopics,
      ProgressRecorder recorder) {
    this(source, lateSplit, sideTopics, recorder, "");
  }

  /** Adds the first half: the readings, once those for the side topics have been copied there. */
  public DataStream<Reading> read(StreamExecutionEnvironment environment) {
    DataStream<Reading> readings = source.addTo(environment, uidPrefix + "source");
    if (lateSplit != null) {
      readings =
          readings
              .process(lateSplit, readings.getType())
              .name("Mark late events")
              .uid(uidPrefix + "late-split");
    }
    return readings
        .transform("Copy to side topics", readings.getType(), sideTopics)
        .uid(uidPrefix + "side-topics");
  }

  /** Adds the second half, and returns what goes into the sink: rows, offsets and counts. */
  public SingleOutputStreamOperator<Change> write(DataStream<Reading> readings, TableSink table) {
    var changes =
        readings
            .flatMap(recorder, table.changeType())
            .name("Record progress")
            .uid(uidPrefix + "ledger");
    table.write(changes);
    return changes;
  }
}
