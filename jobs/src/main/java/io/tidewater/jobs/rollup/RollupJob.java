package io.tidewater.jobs.rollup;

import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.JobResumePoints;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.LiveFlow;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.operators.rollup.LiveRollup;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.source.Drain;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.internal.flow.ReadingSource;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.internal.routes.ManyTablesFlow;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import io.tidewater.streams.internal.routes.WiredRoute;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Instant;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The {@code rollup} job, which aggregates events over windows. Both tables get the same offsets
 * and counts, the events table first.
 *
 * <pre>
 * source topics ─ late split ─ side topics ─┬─ progress ─ events table
 *                                           └─ windows ─ results table
 * </pre>
 */
public record RollupJob(RowFlow flow, TableSink events, WindowFlow windows) implements TableJob {
  /** Reads the given topics into the given tables. */
  public static RollupJob of(
      PreparedTables tables, JobTopics topics, Rollup rollup, RunOptions.OpenWindows openWindows) {
    ReadingSource source =
        topics.source(
            JobResumePoints.rollup(tables.output(), tables.rows()),
            openWindows == RunOptions.OpenWindows.DRAIN ? drain(tables, rollup) : null);
    return new RollupJob(
        LiveFlow.of(
            tables,
            topics,
            source,
            LiveRollup.lateRule(rollup),
            ProgressRecorder.Late.HELD_AND_STORED),
        eventsSink(RowsSink.live(tables, topics)),
        WindowFlow.of(tables, topics, rollup));
  }

  /** The sink of the events table. Replay and backfill write through it too. */
  public static TableSink eventsSink(RowsSink sink) {
    return sink.onceForEachRecord().rejectingIncompleteChanges().builder().withoutDeletes().build();
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    DataStream<Reading> readings = flow.read(environment);
    SingleOutputStreamOperator<Change> written = flow.write(readings, events);
    windows.addTo(readings, written, events.columns());
    return written;
  }

  /** The route also needs the {@link #branch} of its windows. */
  @Override
  public UnwiredFlow unwired() {
    return UnwiredFlow.of(flow, events, windows.results());
  }

  /** Its windows, for a job with many tables in which this is the wired route of this id. */
  public ManyTablesFlow.Branch branch(int id) {
    UnwiredFlow parts = unwired();
    var route =
        new WiredRoute(
            id,
            windows.tables().results().name(),
            parts.flow().sinks(),
            parts.source().readingType());
    return wired -> windows.addTo(route, wired, events.columns());
  }

  /** A replayed or backfilled event can be newer than any that the live job has seen. */
  private static Drain drain(PreparedTables tables, Rollup rollup) {
    long ofOthers =
        Math.max(
            newestEvent(tables, ProgressKeys.REPLAY, tables.pipeline().deadLetterTopic()),
            newestEvent(tables, ProgressKeys.BACKFILL, ProgressKeys.BACKFILL));
    Drain windows = LiveRollup.drain(rollup);
    return highest -> windows.watermarkAfter(Math.max(highest, ofOthers));
  }

  private static long newestEvent(PreparedTables tables, String job, String topic) {
    return JobsProgress.newestEvent(tables.rows().progressOf(job), List.of(topic))
        .map(Instant::toEpochMilli)
        .orElse(WatermarkPolicy.NONE);
  }
}
