package io.tidewater.operators.decode;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * How the records of a database's change log become rows.
 *
 * @param restarts ascending; at each, log positions began again, so a change committed at or after
 *     it is newer than any committed before
 * @param unavailableValue what the connector writes for a value that an update left out as
 *     unchanged
 * @param zone that of the commit times which the tool writes without an offset
 */
public record ChangeLog(
    Use use,
    OnTruncate onTruncate,
    List<Instant> restarts,
    String unavailableValue,
    Tool tool,
    ZoneId zone)
    implements Serializable {
  /** Debezium's default for {@link #unavailableValue}. */
  public static final String UNAVAILABLE_VALUE = "__debezium_unavailable_value";

  /** A change log that Debezium wrote. */
  public ChangeLog(
      Use use, OnTruncate onTruncate, List<Instant> restarts, String unavailableValue) {
    this(use, onTruncate, restarts, unavailableValue, Tool.DEBEZIUM, ZoneOffset.UTC);
  }

  /** The same settings, for another tool's records. */
  public ChangeLog writtenBy(Tool other) {
    return new ChangeLog(use, onTruncate, restarts, unavailableValue, other, zone);
  }

  /** Whether a record may have the changes of several rows. */
  public boolean hasSeveralRows() {
    return tool == Tool.CANAL;
  }

  /** The program whose envelope the records have. A partition's stored memory holds its name. */
  public enum Tool {
    DEBEZIUM,
    CANAL,
    MAXWELL,
    /** Oracle GoldenGate. */
    OGG,
    /** AWS Database Migration Service. */
    DMS
  }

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
