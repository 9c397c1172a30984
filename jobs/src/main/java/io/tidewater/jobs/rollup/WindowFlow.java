package io.tidewater.jobs.rollup;

import io.tidewater.jobs.progress.JobResumePoints;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.rollup.LiveRollup;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.Schema;

/**
 * The half of a {@link RollupJob} that keeps the windows and writes their results.
 *
 * <pre>
 * readings ─ restore ─ drop erased ─ windows ─┬─ results ──────────────────────────┬─ results table
 *                                             └─ differing copies ─ repair topic ─┘
 * </pre>
 *
 * @param toRepair takes a copy of an event that differs from the copy which was counted
 * @param hasSecret whether subjects can be erased. A job without a secret stops at the first
 *     erasure, and need not look for one
 */
public record WindowFlow(
    RollupTables tables,
    TableSink results,
    OneInputStreamOperator<Reading, Reading> toRepair,
    boolean hasSecret) {

  static WindowFlow of(PreparedTables tables, JobTopics topics, Rollup rollup) {
    return new WindowFlow(
        RollupTables.of(tables, rollup),
        ResultSinks.live(tables, rollup),
        topics.copyingTo(Set.of(SideTopicKind.REPAIR), "differs from an earlier copy"),
        !tables.pipeline().secret().isEmpty());
  }

  /** The results get the progress that is among the changes of the events table. */
  void addTo(DataStream<Reading> readings, DataStream<Change> eventChanges, Schema eventColumns) {
    OutputTag<Change> catchUp = new OutputTag<>("catch-up", results.changeType());
    var restored =
        readings
            .transform(
                "Restore open windows", readings.getType(), new RestoreWindows(tables, catchUp))
            .uid("restore-windows");
    LiveRollup windows =
        LiveRollup.of(
            tables.rollup(),
            withoutErased(restored, eventColumns),
            JobResumePoints.windows(tables.results()),
            "rollup");
    DataStream<Change> changes =
        windows
            .results()
            .flatMap(new ResultChanges(), results.changeType())
            .name("Turn results into changes")
            .uid("result-changes")
            .union(progressIn(eventChanges), restored.getSideOutput(catchUp));
    DataStream<Reading> copies = windows.toRecompute();
    results.write(copies == null ? changes : changes.union(sendToRepair(copies)));
  }

  private DataStream<Change> progressIn(DataStream<Change> eventChanges) {
    return eventChanges
        .filter(change -> change instanceof Change.Read)
        .name("Pick out progress")
        .uid("progress")
        .map(change -> change, results.changeType())
        .name("Pass progress to results")
        .uid("progress-of-results");
  }

  private DataStream<Reading> withoutErased(DataStream<Reading> readings, Schema eventColumns) {
    TableRef table = tables.events();
    return hasSecret
        ? readings
            .filter(new ErasedEventFilter(table.connections(), table.name(), eventColumns))
            .name("Drop erased subjects")
            .uid("without-erased")
        : readings;
  }

  private DataStream<Change> sendToRepair(DataStream<Reading> copies) {
    return copies
        .transform("Send differing copies to repair", copies.getType(), toRepair)
        .uid("differing-copies")
        .<Change>map(WindowFlow::progressOf, results.changeType())
        .name("Count differing copies")
        .uid("differing-ends");
  }

  private static Change progressOf(Reading reading) {
    return new Change.Read(
        reading instanceof Reading.SideEnds side
            ? ProgressRecorder.advanceOf(side)
            : new Advance(Map.of(), List.of(), Map.of(ProgressKeys.DIFFERING, 1L), List.of()));
  }
}
