package io.tidewater.jobs.testing;

import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Copies dead letters and late rows to those of the side logs that it is given. */
final class LogCopier extends AbstractStreamOperator<Reading>
    implements OneInputStreamOperator<Reading, Reading> {
  private static final long serialVersionUID = 1L;

  private final Map<SideTopicKind, MemoryLog> logs;

  LogCopier(Map<SideTopicKind, MemoryLog> logs) {
    this.logs = logs;
  }

  @Override
  public void processElement(StreamRecord<Reading> element) {
    Reading reading = element.getValue();
    output.collect(element);
    if (reading instanceof Reading.Dead dead) {
      copy(SideTopicKind.DEAD_LETTERS, dead.record());
    } else if (reading instanceof Reading.Row row && row.lateness() != Lateness.ON_TIME) {
      copy(SideTopicKind.REPAIR, new SideRecord(row.source(), "late", row.judgedAt()));
    }
  }

  private void copy(SideTopicKind side, SideRecord record) {
    MemoryLog log = logs.get(side);
    if (log != null) {
      log.records().add(record);
      output.collect(
          new StreamRecord<>(
              new Reading.SideEnds(log.name(), log.id(), Map.of(0, (long) log.records().size()))));
    }
  }
}
