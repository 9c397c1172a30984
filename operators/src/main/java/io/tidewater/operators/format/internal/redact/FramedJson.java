package io.tidewater.operators.format.internal.redact;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.values.JsonPayload;

/** The reader of an encoding whose data is JSON text, which may follow a prefix. */
public interface FramedJson {
  /** The text as it stands in the bytes, up to their end. It asks no registry. */
  JsonPayload skimValue(byte[] value, KafkaRecord record) throws BadValueException;

  /** The same for a key. */
  JsonPayload skimKey(byte[] key, KafkaRecord record) throws BadValueException;
}
