package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.values.ObjectFields;
import java.util.List;

/**
 * What one record of a tool's change log says.
 *
 * @param op as in {@link Origin}
 * @param table its database, schema and name, joined by dots; empty if the record names none
 * @param rows none for a truncate
 */
public record LogEntry(String op, String table, Moment moment, List<ChangedRow> rows) {
  /**
   * When a change happened, and where it is in the log. A number that a tool lacks is 0.
   *
   * @param committedAt in epoch milliseconds
   * @param trail its position in the log, which rises until the log begins again
   * @param clock when it was sent, in epoch milliseconds. With {@code tick}, it orders the records
   *     of different partitions that have no position
   * @param count a number that the tool raises as it goes on. If it falls together with the clock,
   *     the record is a copy
   * @param serial what else tells it from other changes, and is the same when it is sent again
   * @param batch records that are sent together have the same, and only those may be equal
   */
  public record Moment(
      long committedAt,
      long trail,
      long clock,
      long tick,
      long count,
      List<Long> serial,
      String batch) {
    Moment withoutTrail() {
      return new Moment(committedAt, 0, clock, tick, count, serial, batch);
    }
  }

  /** How much of a row an update has. */
  public enum Extent {
    /** A field that it lacks is null. */
    WHOLE,
    /** A field that it lacks is unchanged. */
    CHANGES,
    /** A field that it lacks is unchanged, or is no longer in the source table. */
    LOGGED,

    /**
     * MySQL's row. A blob or a text that it lacks is unchanged, or is no longer in the source
     * table.
     */
    BINLOG,

    /** The same, but it has only the changes if no old value shows one outside the key. */
    BINLOG_OR_CHANGES
  }

  /**
   * One row's change.
   *
   * @param index its place in the record
   * @param values after the change, or before a delete
   * @param old the values before an update, as far as the record has them
   */
  public record ChangedRow(int index, Payload values, ObjectFields old, Extent extent) {
    /** The only row of a record, with nothing left out and no old values. */
    public static ChangedRow whole(Payload values) {
      return new ChangedRow(0, values, ObjectFields.NONE, Extent.WHOLE);
    }
  }

  /** Joins the parts of a table's name that are not empty. */
  public static String tableOf(String namespace, String name) {
    return namespace.isEmpty() || name.isEmpty() ? name : namespace + "." + name;
  }
}
