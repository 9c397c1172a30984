package io.tidewater.jobs.upsert;

import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.LiveFlow;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The {@code upsert} job, which keeps the newest row of each key in whatever order they arrive.
 *
 * <pre>
 * source topics ─ late split ─ side topics ─ progress ─ writers, by key ─ committer ─ table
 * </pre>
 */
public record UpsertJob(RowFlow flow, TableSink table) implements TableJob {
  /** Reads the given topics into the given tables. */
  public static UpsertJob of(PreparedTables tables, JobTopics topics) {
    return new UpsertJob(LiveFlow.of(tables, topics), sink(RowsSink.live(tables, topics)));
  }

  /** The sink of an upsert. Repair, replay and backfill write through it too. */
  public static TableSink sink(RowsSink sink) {
    return sink.newestOfEachKey()
        .rejectingIncompleteChanges()
        .checkedBeforePublishing()
        .builder()
        .tombstoneRetention(sink.target().tombstoneRetention())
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
