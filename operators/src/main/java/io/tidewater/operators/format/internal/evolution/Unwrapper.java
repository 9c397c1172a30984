package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.DebeziumEnvelope;
import io.tidewater.operators.format.internal.debezium.EarlierPositions;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.rows.RowDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Takes a record's value out of its encoding and, in a change log, its envelope. For one thread.
 */
public final class Unwrapper {
  /**
   * What a record holds.
   *
   * @param fields those of its row, if it has one
   * @param change null unless it is from a change log
   */
  public record Content(@Nullable Payload fields, @Nullable RecordContent change) {
    Decoded decodeWith(RowDecoder decoder, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return change == null ? decoder.decode(fields, record) : decoder.decodeChange(change, record);
    }
  }

  private final Encoding.Reader values;
  private final @Nullable DebeziumEnvelope changes;

  public Unwrapper(Encoding.Reader values, @Nullable ChangeLog log, EarlierPositions earlier) {
    this.values = values;
    this.changes = log == null ? null : new DebeziumEnvelope(log, earlier);
  }

  public Content unwrap(KafkaRecord record) throws BadValueException, UnavailableException {
    Payload value = valueOf(record);
    if (changes == null) {
      return new Content(value, null);
    }
    RecordContent change = changes.read(value, record);
    if (change instanceof RecordContent.Write write) {
      return new Content(write.after(), change);
    }
    return new Content(
        change instanceof RecordContent.Delete delete ? delete.before() : null, change);
  }

  private @Nullable Payload valueOf(KafkaRecord record)
      throws BadValueException, UnavailableException {
    byte[] bytes = record.value();
    try {
      return bytes == null ? null : values.readValue(bytes, record);
    } catch (BadValueException e) {
      if (changes != null) {
        changes.passOver(record);
      }
      throw e;
    }
  }
}
