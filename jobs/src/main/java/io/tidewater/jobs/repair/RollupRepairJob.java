package io.tidewater.jobs.repair;

import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.ProgressKeys;
import io.tidewater.jobs.progress.ResumePoints;
import io.tidewater.jobs.rollup.RollupTables;
import io.tidewater.jobs.savepoint.LabelOperator;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.Parts;
import io.tidewater.jobs.wiring.RepairTopicCheck;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A rollup's {@code repair} job.
 *
 * <pre>
 * repair topic ─ decode ─ recompute from the events table ─ results table
 * </pre>
 */
public record RollupRepairJob(
    TopicSource source,
    LabelOperator labelling,
    SideTopics sideTopics,
    RepairWindows repair,
    TableSink results)
    implements FlinkJob {

  public static RollupRepairJob of(Parts parts, Rollup rollup) {
    // The table notes the events that wait by their offsets in that topic.
    RepairTopicCheck.topicFor(parts);
    SideTopic topic = parts.repairTopic();
    boolean skipsMissing = parts.options.onMissing() == RunOptions.OnMissing.SKIP;
    return new RollupRepairJob(
        parts.sideSource(topic).resumeFrom(ResumePoints.repair(parts.table)).build(),
        parts.labelling(ProgressKeys.REPAIR),
        new SideTopics(parts.deadLetters(), null),
        new RepairWindows(
            RollupTables.of(parts, rollup),
            new SideTopicScan(
                parts.kafka, topic.name(), parts.formats.side(), parts.ownRecords(), skipsMissing),
            parts.options.onHarm()),
        recomputedSink(parts, rollup, ProgressKeys.REPAIR).build());
  }

  /** Repair, restate and a backfill may each write one session at once, and differ on its start. */
  public static TableSinkBuilder recomputedSink(Parts parts, Rollup rollup, String job) {
    TableSinkBuilder sink = parts.resultsSink(rollup, job);
    return rollup.windows() instanceof Windows.Sessions
        ? sink.disjoint(Rollup.WINDOW_START.name(), Rollup.WINDOW_END.name())
        : sink;
  }

  /** Each task would scan the same files, and two could not agree on a session. */
  @Override
  public void insistOn(Configuration settings) {
    settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    var readings = labelling.addTo(source.addTo(environment, "source"));
    var changes =
        readings
            .transform("Side topics", readings.getType(), sideTopics)
            .uid("side-topics")
            .transform("Recompute", results.changeType(), repair)
            .uid("recompute");
    results.write(changes);
    return changes;
  }
}
