package io.tidewater.jobs.testing;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicOffsets;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Decodes a log from where the table stands to its end, as the Kafka source would. */
final class LogEmitter extends AbstractStreamOperator<Reading>
    implements OneInputStreamOperator<Long, Reading> {
  private static final long serialVersionUID = 1L;

  private final MemoryLog log;
  private final RecordFormat format;
  private final ResumePoint.Lookup resume;
  private final boolean keepsTime;

  /** If it keeps time, the watermark follows the newest event without delay. */
  LogEmitter(MemoryLog log, RecordFormat format, ResumePoint.Lookup resume, boolean keepsTime) {
    this.log = log;
    this.format = format;
    this.resume = resume;
    this.keepsTime = keepsTime;
  }

  @Override
  public void processElement(StreamRecord<Long> trigger) {
    ResumePoint point = resume.find();
    TopicOffsets start =
        point.topics().getOrDefault(log.name(), new TopicOffsets(log.id(), 0, Map.of(0, 0L)));
    Map<String, TopicOffsets> starts = Map.of(log.name(), start);
    long watermark = point.watermark();
    RecordFormat.Decoder decoder = format.newDecoder();
    for (long offset = start.offsets().get(0); offset < log.records().size(); offset++) {
      if (keepsTime) {
        output.emitWatermark(new Watermark(watermark));
      }
      Reading reading = read(log.records().get((int) offset), decoder);
      if (reading instanceof Reading.Row row) {
        output.collect(new StreamRecord<>(row, row.eventTime()));
        watermark = Math.max(watermark, row.eventTime() - 1);
      } else {
        output.collect(new StreamRecord<>(reading));
      }
      output.collect(
          new StreamRecord<>(
              new Reading.Report(starts, log.name(), 0, offset, offset, offset + 1)));
      starts = Map.of();
    }
    if (keepsTime) {
      output.emitWatermark(new Watermark(watermark));
    }
  }

  /** The end of the log says nothing of event time. */
  @Override
  public void processWatermark(Watermark end) {}

  private static Reading read(SideRecord record, RecordFormat.Decoder decoder) {
    Decoded decoded = decoder.decode(record.source());
    return decoded instanceof Decoded.Row row
        ? new Reading.Row(row, record.source(), Lateness.ON_TIME, record.judgedAt())
        : new Reading.Dead(new SideRecord(record.source(), ((Decoded.Dead) decoded).reason()));
  }
}
