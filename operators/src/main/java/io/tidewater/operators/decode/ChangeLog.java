package io.tidewater.operators.decode;

import java.io.Serializable;
import java.time.Instant;
import java.util.List;

/**
 * How the records of a database's change log become rows.
 *
 * @param restarts ascending; at each, log positions began again, so a change committed at or after
 *     it is newer than any committed before
 * @param unavailableValue what the connector writes for a value that an update left out as
 *     unchanged
 */
public record ChangeLog(
    Use use, OnTruncate onTruncate, List<Instant> restarts, String unavailableValue)
    implements Serializable {
  /** Debezium's default for {@link #unavailableValue}. */
  public static final String UNAVAILABLE_VALUE = "__debezium_unavailable_value";

  /** What the rows stand for. */
  public enum Use {
    /** The database's rows: a delete deletes its key. */
    MIRROR,
    /** Its changes: a delete is a row of the values before it. */
    ARCHIVE,
    /**
     * Events to aggregate. Deletes are ignored, and so are snapshot rows if time is commit time.
     */
    EVENTS
  }

  /** What becomes of a truncate. */
  public enum OnTruncate {
    STOP,
    APPLY,
    IGNORE
  }
}
