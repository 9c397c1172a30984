package io.tidewater.jobs.rollup;

import io.tidewater.jobs.progress.JobResumePoints;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.rollup.LiveRollup;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.WindowState;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.internal.routes.WiredRoute;
import io.tidewater.streams.internal.routes.messages.TableMessage;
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
    results.write(
        changesOf(readings, eventColumns, WindowState.CHECKPOINTED, "")
            .union(progressIn(eventChanges)));
  }

  /** The same for a route, whose progress reaches both tables without these operators. */
  DataStream<TableMessage> addTo(
      WiredRoute route, DataStream<RouteEvent> wired, Schema eventColumns) {
    String uids = route.name() + "/";
    DataStream<Reading> readings = route.readingsIn(wired, uids + "tap");
    return route.toLastSink(
        changesOf(readings, eventColumns, WindowState.REBUILT, uids), uids + "outlet");
  }

  private DataStream<Change> changesOf(
      DataStream<Reading> readings, Schema eventColumns, WindowState state, String uids) {
    OutputTag<Change> catchUp = new OutputTag<>("catch-up", results.changeType());
    var restored =
        readings
            .transform(
                "Restore open windows",
                readings.getType(),
                new RestoreWindows(tables, catchUp, state))
            .uid(uids + "restore-windows");
    LiveRollup windows =
        LiveRollup.of(
            tables.rollup(),
            withoutErased(restored, eventColumns, uids),
            JobResumePoints.windows(tables.results()),
            uids + "rollup",
            state);
    DataStream<Change> changes =
        windows
            .results()
            .flatMap(new ResultChanges(), results.changeType())
            .name("Turn results into changes")
            .uid(uids + "result-changes")
            .union(restored.getSideOutput(catchUp));
    DataStream<Reading> copies = windows.toRecompute();
    return copies == null ? changes : changes.union(sendToRepair(copies, uids));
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

  private DataStream<Reading> withoutErased(
      DataStream<Reading> readings, Schema eventColumns, String uids) {
    TableRef table = tables.events();
    return hasSecret
        ? readings
            .filter(new ErasedEventFilter(table.connections(), table.name(), eventColumns))
            .name("Drop erased subjects")
            .uid(uids + "without-erased")
        : readings;
  }

  private DataStream<Change> sendToRepair(DataStream<Reading> copies, String uids) {
    return copies
        .transform("Send differing copies to repair", copies.getType(), toRepair)
        .uid(uids + "differing-copies")
        .<Change>map(WindowFlow::progressOf, results.changeType())
        .name("Count differing copies")
        .uid(uids + "differing-ends");
  }

  private static Change progressOf(Reading reading) {
    return new Change.Read(
        reading instanceof Reading.SideEnds side
            ? ProgressRecorder.advanceOf(side)
            : new Advance(Map.of(), List.of(), Map.of(ProgressKeys.DIFFERING, 1L), List.of()));
  }
}
