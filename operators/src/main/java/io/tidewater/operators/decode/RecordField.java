package io.tidewater.operators.decode;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A field of a record's value that is read as text, before any column is decoded. Fields that read
 * the same are equal, so that many tables can share one look at a record.
 */
public interface RecordField extends Serializable {
  /** Makes a reader for use by one thread. */
  Reader newReader();

  /**
   * Whether the records are a database's changes. A decoder must then see each record that may come
   * just before a Kafka tombstone, even another table's, to tell whose tombstone that is.
   */
  default boolean isOfChangeLog() {
    return false;
  }

  /** Reads the field. */
  interface Reader {
    /**
     * The text of the field in a record that has a value. It is null if the field is absent, null
     * or no scalar.
     *
     * @throws BadValueException if the record cannot be read far enough to tell
     * @throws UnavailableException if the schema registry does not answer
     */
    @Nullable String textIn(KafkaRecord record) throws BadValueException, UnavailableException;
  }
}
