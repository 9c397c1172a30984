package io.tidewater.jobs.wiring;

import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.ProgressKeys;
import io.tidewater.jobs.progress.ResumePoints;
import io.tidewater.jobs.savepoint.LabelOperator;
import io.tidewater.jobs.sidetopics.Side;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The way from a topic to the sink of decoded rows, which all jobs that read a topic share.
 * Savepoints find each operator's state by its uid, so never change one.
 *
 * <pre>
 * source ─ label ─ late split ─ side topics ─ progress recorder ─ sink
 * </pre>
 *
 * @param lateSplit marks the rows that go to the repair topic; null if none do
 */
public record RowFlow(
    ReadingSource source,
    LabelOperator label,
    @Nullable ProcessFunction<Reading, Reading> lateSplit,
    OneInputStreamOperator<Reading, Reading> sideTopics,
    ProgressRecorder recorder) {

  /** For a live job whose rows are late when they are behind the watermark. */
  public static RowFlow live(PreparedTables tables, JobTopics topics) {
    boolean holds = tables.pipeline().late().policy() == Pipeline.Late.Policy.HOLD;
    return live(
        tables,
        topics,
        topics.source(ResumePoints.live(tables.rows()), null),
        LateRule.BEHIND_WATERMARK,
        holds ? ProgressRecorder.Late.HELD : ProgressRecorder.Late.APPLIED);
  }

  /** For a live job with its own idea of what is late, and of what becomes of such a row. */
  public static RowFlow live(
      PreparedTables tables,
      JobTopics topics,
      ReadingSource source,
      LateRule rule,
      ProgressRecorder.Late late) {
    Pipeline pipeline = tables.pipeline();
    Map<String, String> notes = new HashMap<>(TableOwner.notesOf(pipeline));
    notes.put(ProgressKeys.HELD_IN, topics.lateEventsTopic());
    notes.putAll(tables.rowAddress().notes());
    return new RowFlow(
        source,
        tables.label(ProgressKeys.LIVE),
        new LateSplit(rule),
        topics.copyingTo(
            pipeline.late().usesTopic() ? Set.of(Side.values()) : Set.of(Side.DEAD_LETTERS), ""),
        ProgressRecorder.live(late).noting(notes));
  }

  /** Adds the first half: the readings, once those for the side topics have been copied there. */
  public DataStream<Reading> read(StreamExecutionEnvironment environment) {
    DataStream<Reading> readings = label.addTo(source.addTo(environment, "source"));
    if (lateSplit != null) {
      readings =
          readings
              .process(lateSplit, readings.getType())
              .name("Mark late events")
              .uid("late-split");
    }
    return readings
        .transform("Copy to side topics", readings.getType(), sideTopics)
        .uid("side-topics");
  }

  /** Adds the second half, and returns what goes into the sink: rows, offsets and counts. */
  public SingleOutputStreamOperator<Change> write(DataStream<Reading> readings, TableSink table) {
    var changes =
        readings.flatMap(recorder, table.changeType()).name("Record progress").uid("ledger");
    table.write(changes);
    return changes;
  }
}
