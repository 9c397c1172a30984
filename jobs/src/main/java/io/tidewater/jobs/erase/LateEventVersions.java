package io.tidewater.jobs.erase;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import java.io.IOException;
import java.util.List;

/**
 * Shows a keyed table the versions that an erasure is about to take from the repair topic. The sink
 * stores none of them, but each may replace an older version of its key, as it would in repair.
 *
 * @param format that of the repair job
 */
public record LateEventVersions(RecordFormat format, TableSink table) {

  void apply(List<KafkaRecord> records) throws IOException {
    RecordFormat.Decoder decoder = format.newDecoder();
    try (DirectSink sink = table.openDirect()) {
      for (KafkaRecord record : records) {
        Decoded decoded = decoder.decode(record);
        if (decoded instanceof Decoded.Wait wait) {
          throw new IOException(wait.reason());
        }
        for (Decoded.Row row : decoded.rows()) {
          sink.write(ProgressRecorder.changeOf(row));
        }
      }
      sink.commit();
    }
  }
}
