package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.watermarks.FutureGuard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the key columns alone, of a change that may not decode as a whole. For one thread. */
final class KeyDecoder {
  private static final FutureGuard ANY_TIME = new FutureGuard(Duration.ofMillis(Long.MAX_VALUE));

  private final List<Column> key;
  private final RecordFormat.Decoder decoder;
  private final NamedRow.Form form;

  KeyDecoder(ChangeTopics topics, Schema declared) {
    this.key = topics.keyColumns();
    RowShape shape =
        new RowShape(
            key,
            RowShape.UnknownFields.IGNORE,
            SystemColumns.SOURCE_TIMESTAMP.name(),
            List.of(),
            List.of(),
            Set.of(),
            null,
            topics.shape().privacy(),
            new ChangeLog(
                ChangeLog.Use.ARCHIVE,
                ChangeLog.OnTruncate.IGNORE,
                List.of(),
                topics.log().unavailableValue()));
    this.decoder = InputFormat.of(shape, ANY_TIME, topics.values()).newDecoder();
    this.form = NamedRow.Form.of(shape, declared, topics);
  }

  /** As {@link NamedRow#textOf} gives it. Null if the key cannot be read. */
  @Nullable String keyOf(KafkaRecord record) throws UnavailableException {
    if (key.isEmpty()) {
      return "";
    }
    Decoded decoded = decoder.decode(record.with(PartitionMemory.outOfTurn(record.memoryText())));
    if (decoded instanceof Decoded.Wait wait) {
      throw new UnavailableException(wait.reason(), null);
    }
    return decoded instanceof Decoded.Row row ? new NamedRow(form, row.row()).textOf(key) : null;
  }
}
