package io.tidewater.operators.format.internal.numbers;

import io.tidewater.operators.decode.UnavailableException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * Where a table remembers the fields that its records' messages have had. It travels with the job
 * graph.
 */
public interface NumberStore extends Serializable {
  /** For a reader that has no table. */
  NumberStore NONE = message -> Map.of();

  /**
   * The fields of the messages of this full name, by subject: {@code <topic>-value} or {@code
   * <topic>-key}.
   */
  Map<String, List<NumberedField>> read(String message) throws UnavailableException;

  /**
   * False if another has changed them since they were read. A store that only reads does nothing.
   */
  default boolean replace(
      String subject, String message, List<NumberedField> read, List<NumberedField> fields)
      throws UnavailableException {
    return true;
  }

  /** The same, but it leaves the table as it is. */
  default NumberStore readOnly() {
    return message -> read(message);
  }
}
