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
    /** Inserts to aggregate. An update or a delete stops the job. */
    EVENTS,

    /** Changes to aggregate, each kind for itself: a delete is a row of the values before it. */
    COUNTED_CHANGES;

    /** Whether the rows are aggregated. Snapshot rows are then ignored if time is commit time. */
    public boolean isAggregated() {
      return this == EVENTS || this == COUNTED_CHANGES;
    }
  }

  /** What becomes of a truncate. */
  public enum OnTruncate {
    STOP,
    APPLY,
    IGNORE
  }
}
