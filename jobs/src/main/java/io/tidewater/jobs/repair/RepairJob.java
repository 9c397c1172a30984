package io.tidewater.jobs.repair;

import io.tidewater.jobs.decoding.RowAddress;
import io.tidewater.jobs.kinds.KindJobs;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.JobResumePoints;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The {@code repair} job, which brings late events into a table. It writes their rows as the live
 * job would have; a rollup's windows need the {@link RollupRepairJob}.
 *
 * <pre>
 * repair topic ─ dead letters ─ progress ─ writers ─ committer ─ table
 * </pre>
 */
public record RepairJob(RowFlow flow, TableSink table) implements TableJob {
  /** The job that suits the kind of target. */
  public static TableJob of(PreparedTables tables, JobTopics topics, RunOptions.OnHarm onHarm) {
    return tables
        .pipeline()
        .target()
        .kind()
        .match(
            ingest -> ofRows(tables, topics),
            upsert -> ofRows(tables, topics),
            rollup -> RollupRepairJob.of(tables, topics, rollup.spec(), onHarm),
            history -> ofRows(tables, topics));
  }

  private static RepairJob ofRows(PreparedTables tables, JobTopics topics) {
    RowAddress address = tables.rowAddress();
    return new RepairJob(
        new RowFlow(
            tables
                .label(ProgressKeys.REPAIR)
                .after(
                    topics.sideSource(SideTopicKind.REPAIR, JobResumePoints.repair(tables.rows()))),
            /* lateSplit= */ null,
            topics.copyingTo(Set.of(SideTopicKind.DEAD_LETTERS), ""),
            ProgressRecorder.repair().noting(address.notes())),
        KindJobs.rowsSink(tables, topics, ProgressKeys.REPAIR, address));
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
