package io.tidewater.operators.format.internal.redact;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;

/** The reader of an encoding that is not JSON, which can write what it has read with blanks. */
public interface Blanker {
  /** A key or a value of a record. */
  enum Piece {
    KEY,
    VALUE
  }

  /** Takes bytes that it can read, and gives others of the same schema. */
  byte[] blank(byte[] bytes, KafkaRecord record, Piece part, Blanks blanks)
      throws BadValueException, UnavailableException;
}
