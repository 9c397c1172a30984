package io.tidewater.jobs.repair;

import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.JobResumePoints;
import io.tidewater.jobs.rollup.ResultSinks;
import io.tidewater.jobs.rollup.RollupTables;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A rollup's {@code repair} job. A late event is in the events table already, so this recomputes
 * its windows from there.
 *
 * <pre>
 * repair topic ─ dead letters ─ recompute from the events table ─ results table
 * </pre>
 */
record RollupRepairJob(RowFlow flow, RepairRounds repair, TableSink results) implements TableJob {

  static RollupRepairJob of(
      PreparedTables tables, JobTopics topics, Rollup rollup, RunOptions.OnHarm onHarm) {
    // The table notes the events that wait by their offsets in that topic, so it must be the same.
    topics.lateEventsTopic();
    RowFlow flow =
        new RowFlow(
            tables
                .label(ProgressKeys.REPAIR)
                .after(
                    topics.sideSource(
                        SideTopicKind.REPAIR, JobResumePoints.repair(tables.output()))),
            /* lateSplit= */ null,
            topics.copyingTo(Set.of(SideTopicKind.DEAD_LETTERS), ""),
            ProgressRecorder.repair());
    return new RollupRepairJob(
        flow,
        new RepairRounds(
            RollupTables.of(tables, rollup), flow.recorder(), topics.repairTopic(), onHarm),
        ResultSinks.recomputed(tables, rollup, ProgressKeys.REPAIR).build());
  }

  /** Each task would scan the same files, and two could not agree on a session. */
  @Override
  public void insistOn(Configuration settings) {
    settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    var changes =
        flow.read(environment)
            .transform("Recompute windows", results.changeType(), new RepairWindows(repair))
            .uid("recompute");
    results.write(changes);
    return changes;
  }

  @Override
  public UnwiredFlow unwired() {
    return UnwiredFlow.of(flow, repair, results);
  }
}
