package io.tidewater.jobs.rollup;

import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.progress.ProgressKeys;
import io.tidewater.jobs.progress.ResumePoints;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.Parts;
import io.tidewater.jobs.wiring.ProgressRecorder;
import io.tidewater.jobs.wiring.RepairTopicCheck;
import io.tidewater.jobs.wiring.RowsJob;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.rollup.LiveRollup;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.Drain;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.TopicSourceBuilder;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.OutputTag;

/**
 * The {@code rollup} job. Both tables get the same offsets and counts, the events table first.
 *
 * <pre>
 * Kafka ─ decode ─ late split ─ side topics ─┬─ ledger ─ events table
 *                                            └─ restore ─ windows ─ results table
 * </pre>
 */
public record RollupJob(
    RollupTables tables,
    RowsJob events,
    TableSink results,
    SideTopic repairTopic,
    boolean hasSecret)
    implements FlinkJob {

  public static RollupJob of(Parts parts, Rollup rollup) {
    String heldIn = RepairTopicCheck.topicFor(parts);
    TopicSourceBuilder source =
        parts.liveSource().resumeFrom(ResumePoints.rollup(parts.table, parts.rowsTable));
    if (parts.options.openWindows() == RunOptions.OpenWindows.DRAIN) {
      // A replayed or backfilled event can be newer than any that the live job has seen.
      long ofOthers =
          Math.max(
              newestOf(parts, ProgressKeys.REPLAY, parts.pipeline.deadLetterTopic()),
              newestOf(parts, ProgressKeys.BACKFILL, ProgressKeys.BACKFILL));
      Drain windows = LiveRollup.drain(rollup);
      source.drain(highest -> windows.watermarkAfter(Math.max(highest, ofOthers)));
    }
    SideTopic repairTopic = parts.repairTopic();
    return new RollupJob(
        RollupTables.of(parts, rollup),
        new RowsJob(
            source.build(),
            parts.labelling(ProgressKeys.LIVE),
            new LateSplit(LiveRollup.lateRule(rollup)),
            new SideTopics(parts.deadLetters(), repairTopic),
            ProgressRecorder.live(ProgressRecorder.Late.HELD_AND_STORED, heldIn, parts.pipeline)
                .noting(RowsJob.addressOf(parts).notes()),
            parts.rowsSink(ProgressKeys.LIVE)),
        parts.resultsSink(rollup, ProgressKeys.LIVE).commitAfter(parts.rowsTable.name()).build(),
        repairTopic,
        !parts.pipeline.secret().isEmpty());
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    DataStream<Reading> readings = events.read(environment);
    var rows =
        readings.flatMap(events.ledger(), events.table().changeType()).name("Ledger").uid("ledger");
    events.table().write(rows);

    OutputTag<Change> catchUp = new OutputTag<>("catch-up", results.changeType());
    var restored =
        readings
            .transform("Restore windows", readings.getType(), new RestoreWindows(tables, catchUp))
            .uid("restore-windows");
    LiveRollup windows =
        LiveRollup.of(
            tables.rollup(),
            withoutErased(restored),
            ResumePoints.windows(tables.results()),
            "rollup");

    DataStream<Change> changes =
        windows
            .results()
            .flatMap(new ResultChanges(), results.changeType())
            .name("Results")
            .uid("result-changes")
            .union(
                rows.filter(change -> change instanceof Change.Read)
                    .name("Progress")
                    .uid("progress")
                    .map(change -> change, results.changeType())
                    .name("Progress of results")
                    .uid("progress-of-results"),
                restored.getSideOutput(catchUp));
    DataStream<Reading> copies = windows.toRecompute();
    results.write(copies == null ? changes : changes.union(sendToRepair(copies)));
    return rows;
  }

  /** A job without the secret stops at the first erasure, and need not look for one. */
  private DataStream<Reading> withoutErased(DataStream<Reading> readings) {
    TableRef table = tables.events();
    return hasSecret
        ? readings
            .filter(new WithoutErased(table.connections(), table.name(), events.table().columns()))
            .name("Without erased subjects")
            .uid("without-erased")
        : readings;
  }

  private DataStream<Change> sendToRepair(DataStream<Reading> copies) {
    return copies
        .transform(
            "Differing copies",
            copies.getType(),
            new SideTopics(null, repairTopic, "differs from an earlier copy"))
        .uid("differing-copies")
        .<Change>flatMap(
            (reading, out) -> {
              if (reading instanceof Reading.SideEnds side) {
                out.collect(new Change.Read(ProgressRecorder.advanceOf(side)));
              } else {
                out.collect(
                    new Change.Read(
                        new Advance(
                            Map.of(), List.of(), Map.of(ProgressKeys.DIFFERING, 1L), List.of())));
              }
            },
            results.changeType())
        .name("Ends of the repair topic")
        .uid("differing-ends");
  }

  private static long newestOf(Parts parts, String job, String topic) {
    return JobsProgress.newestEvent(parts.rowsTable.progressOf(job), List.of(topic))
        .map(Instant::toEpochMilli)
        .orElse(WatermarkPolicy.NONE);
  }
}
