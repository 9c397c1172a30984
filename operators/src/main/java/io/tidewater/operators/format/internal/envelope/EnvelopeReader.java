package io.tidewater.operators.format.internal.envelope;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows out of an envelope, such as Debezium's. It sees only a {@link Payload}, so each
 * envelope works with every encoding. An instance serves one thread.
 */
public interface EnvelopeReader {
  /** For records whose value is the row itself. */
  EnvelopeReader NONE =
      (value, record) -> new RecordContent.Plain(JsonPayload.NO_VALUE.equals(value) ? null : value);

  /**
   * Reads the next value of a partition, which is null if the Kafka value is.
   *
   * @throws BadValueException if the value is not in this envelope
   */
  RecordContent read(@Nullable Payload value, KafkaRecord record)
      throws BadValueException, UnavailableException;

  /** Notes a record whose value could not be taken out of its encoding. */
  default void passOver(KafkaRecord record) throws UnavailableException {}

  /** Notes a record of another table. A source may leave it out, unless a tombstone follows. */
  default void passOverOthers(KafkaRecord record) throws UnavailableException {}

  /** Whether it keeps track of offsets, and has seen the one just before this record's. */
  default boolean followsWithoutGap(KafkaRecord record) throws UnavailableException {
    return false;
  }

  /**
   * The fields of the primary key, by the record that was read last, which this must be. Null if
   * they are those of its Kafka key, and empty if it does not tell them.
   */
  default @Nullable List<String> keyFieldsOf(KafkaRecord last) {
    return null;
  }

  /** Takes a record's value out of this encoding, and then out of the envelope. */
  default RecordContent unwrap(KafkaRecord record, Encoding.Reader encoding)
      throws BadValueException, UnavailableException {
    byte[] bytes = record.value();
    Payload value;
    try {
      value = bytes == null ? null : encoding.readValue(bytes, record);
    } catch (BadValueException e) {
      passOver(record);
      throw e;
    }
    return read(value, record);
  }
}
