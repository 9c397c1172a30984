package io.tidewater.jobs;

import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideRecordCodec;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Puts what the source read into the sink's terms, and sends dead letters aside. */
final class ToChanges extends ProcessFunction<Reading, Change> {
  private static final long serialVersionUID = 1L;

  static final OutputTag<SideRecord> DEAD = new OutputTag<>("dead", SideRecordCodec.TYPE);

  /** Not state: a report follows its rows before any barrier. */
  private long late;

  @Override
  public void processElement(Reading reading, Context context, Collector<Change> changes) {
    if (reading instanceof Reading.Row row) {
      Long eventTime = context.timestamp();
      if (eventTime != null
          && eventTime != Long.MIN_VALUE
          && eventTime <= context.timerService().currentWatermark()) {
        late++;
      }
      changes.collect(
          row.row().getRowKind() == RowKind.DELETE
              ? new Change.Delete(row.row())
              : new Change.Upsert(row.row()));
    } else if (reading instanceof Reading.Dead dead) {
      context.output(DEAD, dead.record());
    } else {
      changes.collect(new Change.Read(advance((Reading.Report) reading)));
      late = 0;
    }
  }

  private Advance advance(Reading.Report report) {
    Map<String, TopicPosition> starts = new HashMap<>();
    report
        .starts()
        .forEach(
            (name, topic) ->
                starts.put(name, new TopicPosition(topic.id(), topic.epoch(), topic.offsets())));
    Map<String, Long> counts = new HashMap<>();
    report
        .ignored()
        .forEach((reason, count) -> counts.put(Counts.ignoredBecause(reason), (long) count));
    long ignored = counts.values().stream().mapToLong(Long::longValue).sum();
    counts.put(Counts.READ, ignored + report.rows() + report.dead());
    counts.put(Counts.ACCEPTED, (long) report.rows());
    counts.put(Counts.HELD, 0L);
    counts.put(Counts.DEAD, (long) report.dead());
    counts.put(Counts.IGNORED, ignored);
    counts.put(Counts.LATE, late);
    return new Advance(
        starts,
        List.of(range(report, report.to())),
        counts,
        report.skippedTo() > report.from()
            ? List.of(range(report, report.skippedTo()))
            : List.of());
  }

  private static OffsetRange range(Reading.Report report, long to) {
    return new OffsetRange(report.topic(), report.partition(), report.from(), to);
  }
}
