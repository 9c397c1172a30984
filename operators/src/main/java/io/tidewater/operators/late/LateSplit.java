package io.tidewater.operators.late;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Marks each row that is late, for {@link SideTopics} and the job to act on. Put it directly after
 * the source. The watermark there is never behind that of a later operator, so a row that is on
 * time here finds its windows open, and the record's bytes need not cross the network.
 */
public final class LateSplit extends ProcessFunction<Reading, Reading> implements LateMarker {
  private static final long serialVersionUID = 1L;

  private final LateRule rule;

  /** Judges by this rule. */
  public LateSplit(LateRule rule) {
    this.rule = rule;
  }

  @Override
  public void processElement(Reading reading, Context context, Collector<Reading> out) {
    out.collect(mark(reading, context.timerService().currentWatermark()));
  }

  @Override
  public Reading mark(Reading reading, long complete) {
    if (reading instanceof Reading.Row row
        && row.eventTime() != Decoded.NO_EVENT_TIME
        && row.eventTime() <= complete) {
      Lateness verdict = rule.judge(row.eventTime(), complete + 1);
      return verdict.isLate() ? row.judged(verdict, complete + 1) : row;
    }
    return reading instanceof Reading.Rows several
        ? several.judgedAs((Reading.Row) mark(several.earliest(), complete))
        : reading;
  }
}
