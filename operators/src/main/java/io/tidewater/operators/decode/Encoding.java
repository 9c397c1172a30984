package io.tidewater.operators.decode;

import java.io.Serializable;

/**
 * How the bytes of Kafka keys or values are written, such as JSON or Avro. An encoding turns them
 * into a {@link Payload}, and knows nothing of envelopes or columns. It travels with the job graph.
 */
public interface Encoding extends Serializable {
  /** Makes a reader for use by one thread. */
  Reader newReader();

  /** The same for partial updates, in which a field that its writer did not know stays absent. */
  default Encoding withoutDefaults() {
    return this;
  }

  /** Reads keys or values. */
  interface Reader {
    /**
     * The payload stays valid for as long as the caller likes.
     *
     * @throws BadValueException for any bytes that are not of this encoding
     * @throws UnavailableException if it cannot tell yet
     */
    Payload read(byte[] bytes) throws BadValueException, UnavailableException;

    /** The same for this record's value, whose topic may bear on what the bytes mean. */
    default Payload readValue(byte[] value, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return read(value);
    }

    /** The same for a look at one field. It may leave out the schema, and the checks against it. */
    default Payload skimValue(byte[] value, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return readValue(value, record);
    }

    /** As {@link #readValue}, for this record's key. */
    default Payload readKey(byte[] key, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return read(key);
    }

    /** As {@link #skimValue}, for this record's key. */
    default Payload skimKey(byte[] key, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return readKey(key, record);
    }
  }
}
