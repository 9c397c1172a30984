package io.tidewater.jobs.history;

import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.LiveFlow;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.sinks.History;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The {@code history} job, which keeps every version of each key with the interval in which it was
 * valid. Each change is a row of the changes table, and the committer derives the intervals from
 * that.
 *
 * <pre>
 * source topics ─ late split ─ side topics ─ progress ─ writers ─ committer ─┬─ changes
 *                                                                            └─ intervals
 * </pre>
 */
public record HistoryJob(RowFlow flow, TableSink table) implements TableJob {
  /** Reads the given topics into the given tables. */
  public static HistoryJob of(PreparedTables tables, JobTopics topics, HistoryKind history) {
    return new HistoryJob(
        LiveFlow.of(tables, topics), sink(RowsSink.live(tables, topics), history));
  }

  /** The sink of both tables. Repair, replay and backfill write through it too. */
  public static TableSink sink(RowsSink sink, HistoryKind history) {
    Target target = sink.target();
    History intervals =
        new History(
            target.output().name(),
            history.track(),
            IntervalColumns.untracked(target.rows()),
            IntervalColumns.deletesYield(target.rows()),
            target.infersTypes());
    return sink.newestOfEachKey()
        .checkedBeforePublishing()
        .rejectingIncompleteChanges()
        .builder()
        .history(intervals)
        .withoutDeletes()
        .build();
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    return flow.write(flow.read(environment), table);
  }

  @Override
  public UnwiredFlow unwired() {
    return UnwiredFlow.of(flow, table);
  }
}
