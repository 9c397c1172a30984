package io.tidewater.jobs.replay;

import io.tidewater.operators.late.LateMarker;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Marks every row for the repair topic, so that its windows are recomputed. */
final class MarkForRecomputation extends ProcessFunction<Reading, Reading> implements LateMarker {
  final long serialVersionUID = 1L;

  @Override
  public void processElement(Reading reading, Context context, Collector<Reading> out) {
    out.collect(mark(reading, Long.MIN_VALUE));
  }

  @Override
  public Reading mark(Reading reading, long complete) {
    return reading instanceof Reading.Row row
        ? row.judged(Lateness.TO_RECOMPUTE, SideRecord.NOT_JUDGED)
        : reading;
  }
}
