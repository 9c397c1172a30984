package io.tidewater.jobs.ingest;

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
 * The {@code ingest} job, which appends a row for each record.
 *
 * <pre>
 * source topics ─ late split ─ side topics ─ progress ─ writers ─ committer ─ table
 * </pre>
 */
public record IngestJob(RowFlow flow, TableSink table) implements TableJob {
  /** Reads the given topics into the given tables. */
  public static IngestJob of(PreparedTables tables, JobTopics topics) {
    return new IngestJob(LiveFlow.of(tables, topics), sink(RowsSink.live(tables, topics)));
  }

  /** The sink of an ingest. Repair, replay and backfill write through it too. */
  public static TableSink sink(RowsSink sink) {
    // With dedupe-by, the copies of an event share a key.
    boolean dedupes = !sink.target().rows().key().isEmpty();
    return (dedupes ? sink.newestOfEachKey() : sink.onceForEachRecord())
        .rejectingIncompleteChanges()
        .checkedBeforePublishing()
        .builder()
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
