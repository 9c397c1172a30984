package io.tidewater.jobs.replay;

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
 * The {@code replay} job, which tries dead letters again under the pipeline file as it is now. A
 * record that still fails stays where it is. In a rollup the others also go to the repair topic,
 * since only repair can change a closed window.
 *
 * <pre>
 * dead-letter topic ─ (repair topic) ─ progress ─ writers ─ committer ─ table
 * </pre>
 */
public record ReplayJob(RowFlow flow, TableSink table) implements TableJob {
  /**
   * Reads the given topics into the given tables.
   *
   * @throws TableConflictException if rows of the last replay could be added again under other keys
   */
  public static ReplayJob of(PreparedTables tables, JobTopics topics, RunOptions.OnHarm onHarm) {
    RowAddress address = tables.rowAddress();
    if (onHarm == RunOptions.OnHarm.REFUSE) {
      address.requireSameKeys();
    }
    boolean needsRepair = tables.pipeline().target().isAggregated();
    if (needsRepair) {
      topics.lateEventsTopic();
    }
    String decoding = tables.formats().fingerprint();
    return new ReplayJob(
        new RowFlow(
            tables
                .label(ProgressKeys.REPLAY)
                .after(
                    topics.sideSource(
                        SideTopicKind.DEAD_LETTERS,
                        JobResumePoints.replay(tables.rows(), decoding))),
            needsRepair ? new MarkForRecomputation() : null,
            topics.copyingTo(
                needsRepair ? Set.of(SideTopicKind.REPAIR) : Set.of(),
                "replayed from the dead letters"),
            ProgressRecorder.replay(decoding).noting(address.notesOfReplay())),
        KindJobs.rowsSink(tables, topics, ProgressKeys.REPLAY, address));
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
