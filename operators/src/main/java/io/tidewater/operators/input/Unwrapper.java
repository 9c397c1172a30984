package io.tidewater.operators.input;

import io.tidewater.operators.debezium.ChangeReader;
import io.tidewater.operators.debezium.EarlierPositions;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeEvent;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.json.RowDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Takes a record's value out of its encoding and, in a change log, its envelope. For one thread.
 */
final class Unwrapper {
  /**
   * What a record holds.
   *
   * @param fields those of its row, if it has one
   * @param change null unless it is from a change log
   */
  record Content(@Nullable Payload fields, @Nullable ChangeEvent change) {
    Decoded decodeWith(RowDecoder decoder, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return change == null ? decoder.decode(fields, record) : decoder.decodeChange(change, record);
    }
  }

  private final Encoding.Reader values;
  private final @Nullable ChangeReader changes;

  Unwrapper(Encoding.Reader values, @Nullable ChangeLog log, EarlierPositions earlier) {
    this.values = values;
    this.changes = log == null ? null : new ChangeReader(log, earlier);
  }

  Content unwrap(KafkaRecord record) throws BadValueException, UnavailableException {
    Payload value = valueOf(record);
    if (changes == null) {
      return new Content(value, null);
    }
    ChangeEvent change = changes.read(value, record);
    if (change instanceof ChangeEvent.Write write) {
      return new Content(write.after(), change);
    }
    return new Content(
        change instanceof ChangeEvent.Delete delete ? delete.before() : null, change);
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
