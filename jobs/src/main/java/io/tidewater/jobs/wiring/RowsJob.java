package io.tidewater.jobs.wiring;

import io.tidewater.jobs.decoding.RowAddress;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.ProgressKeys;
import io.tidewater.jobs.progress.ResumePoints;
import io.tidewater.jobs.savepoint.LabelOperator;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Every job that turns records into rows one for one: ingest, upsert and history, their repair, and
 * replay.
 *
 * <pre>
 * Kafka ─ decode ─ (judge) ─ side topics ─ ledger ─ writers ─ committer ─ Iceberg
 * </pre>
 */
public record RowsJob(
    TopicSource source,
    LabelOperator labelling,
    @Nullable ProcessFunction<Reading, Reading> judge,
    SideTopics sideTopics,
    ProgressRecorder ledger,
    TableSink table)
    implements FlinkJob {

  public static RowsJob live(Parts parts) {
    Pipeline.Late late = parts.pipeline.late();
    String heldIn = RepairTopicCheck.topicFor(parts);
    return new RowsJob(
        parts.liveSource().resumeFrom(ResumePoints.live(parts.rowsTable)).build(),
        parts.labelling(ProgressKeys.LIVE),
        new LateSplit(LateRule.BEHIND_WATERMARK),
        new SideTopics(parts.deadLetters(), late.usesTopic() ? parts.repairTopic() : null),
        ProgressRecorder.live(
                late.policy() == Pipeline.Late.Policy.HOLD
                    ? ProgressRecorder.Late.HELD
                    : ProgressRecorder.Late.APPLIED,
                heldIn,
                parts.pipeline)
            .noting(addressOf(parts).notes()),
        parts.rowsSink(ProgressKeys.LIVE));
  }

  public static RowsJob repair(Parts parts) {
    RowAddress address = addressOf(parts);
    return new RowsJob(
        parts
            .sideSource(parts.repairTopic())
            .resumeFrom(ResumePoints.repair(parts.rowsTable))
            .build(),
        parts.labelling(ProgressKeys.REPAIR),
        null,
        new SideTopics(parts.deadLetters(), null),
        ProgressRecorder.repair().noting(address.notes()),
        secondSink(parts, ProgressKeys.REPAIR, address));
  }

  /** A record that still fails stays where it is. A rollup's others go on to the repair topic. */
  public static RowsJob replay(Parts parts) {
    RowAddress address = addressOf(parts);
    if (parts.options.onHarm() == RunOptions.OnHarm.REFUSE) {
      address.requireSameKeys();
    }
    String decoding = parts.formats.fingerprint();
    boolean isRollup = parts.pipeline.rollup() != null;
    if (isRollup) {
      RepairTopicCheck.topicFor(parts);
    }
    return new RowsJob(
        parts
            .sideSource(parts.deadLetters())
            .resumeFrom(ResumePoints.replay(parts.rowsTable, decoding))
            .build(),
        parts.labelling(ProgressKeys.REPLAY),
        isRollup ? new AllToRecompute() : null,
        new SideTopics(
            null, isRollup ? parts.repairTopic() : null, "replayed from the dead letters"),
        ProgressRecorder.replay(decoding).noting(address.notesOfReplay()),
        secondSink(parts, ProgressKeys.REPLAY, address));
  }

  public static RowAddress addressOf(Parts parts) {
    return parts.rowsTable.with(table -> new RowAddress(parts.formats.rows(), table));
  }

  /** A sink for records whose rows may be in the table already. */
  private static TableSink secondSink(Parts parts, String job, RowAddress address) {
    return address.mayBeInAnyPartition() ? parts.rowsSinkOfAnyPartition(job) : parts.rowsSink(job);
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    var changes =
        read(environment).flatMap(ledger, table.changeType()).name("Ledger").uid("ledger");
    table.write(changes);
    return changes;
  }

  /** The readings, once they have been judged and copied to their side topics. */
  public DataStream<Reading> read(StreamExecutionEnvironment environment) {
    DataStream<Reading> readings = labelling.addTo(source.addTo(environment, "source"));
    if (judge != null) {
      readings = readings.process(judge, readings.getType()).name("Late split").uid("late-split");
    }
    return readings.transform("Side topics", readings.getType(), sideTopics).uid("side-topics");
  }

  private static final class AllToRecompute extends ProcessFunction<Reading, Reading> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Reading reading, Context context, Collector<Reading> out) {
      out.collect(
          reading instanceof Reading.Row row
              ? row.judged(Lateness.TO_RECOMPUTE, SideRecord.NOT_JUDGED)
              : reading);
    }
  }
}
