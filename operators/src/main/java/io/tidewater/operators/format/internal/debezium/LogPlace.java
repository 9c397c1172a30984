package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;

/**
 * What one record says of its place in a database's log.
 *
 * @param log stands for the log. Positions of different logs are unrelated
 * @param position as {@link Positions} spells it, before any generation that was found
 * @param transaction the start of the position that is known to rise; empty if it has no numbers
 * @param time the commit time by the database's clock, or {@link Decoded#NO_EVENT_TIME}
 * @param sentAt when the connector made the record, or {@link Decoded#NO_EVENT_TIME}
 * @param namesNoCommit whether PostgreSQL's connector sent it before it had streamed any commit
 */
record LogPlace(
    int log,
    ConnectorKind connector,
    String position,
    String transaction,
    boolean isSnapshot,
    long time,
    long sentAt,
    Writer writer,
    boolean namesNoCommit) {

  /** The log of records that name no connector, and of a table's rows. */
  static final int NAMELESS = 0;

  /**
   * The server that committed a change, and how far it had come.
   *
   * @param id stands for a GTID's source or a server id; 0 if the record has neither
   * @param reached the GTID's number, or else the commit time
   */
  record Writer(int id, long reached, boolean hasGtid) {

    /** MySQL writes {@code uuid[:tag]:number}, and MariaDB {@code domain-server-number}. */
    static Writer of(SourceBlock source, long time) {
      String gtid = source.text("gtid");
      int colon = gtid.lastIndexOf(':');
      int end = colon >= 0 ? colon : gtid.indexOf('-');
      String number = gtid.substring(Math.max(colon, gtid.lastIndexOf('-')) + 1);
      if (end > 0 && Positions.isLong(number)) {
        return new Writer(gtid.substring(0, end).hashCode(), Long.parseLong(number), true);
      }
      String server = source.text("server_id");
      return new Writer(server.equals("0") ? 0 : server.hashCode(), time, false);
    }
  }

  static LogPlace of(int declaredRestarts, SourceBlock source, boolean isSnapshot, long sentAt)
      throws BadValueException {
    ConnectorKind connector = ConnectorKind.of(source);
    Positions.Spelt spelt = Positions.of(declaredRestarts, connector, source, isSnapshot);
    long time = source.committedAt();
    // One SQL Server connector can read several databases, each with a log of its own.
    String database = connector == ConnectorKind.SQL_SERVER ? source.text("db") : "";
    return new LogPlace(
        31 * source.text("name").hashCode() + database.hashCode(),
        connector,
        spelt.position(),
        spelt.transaction(),
        isSnapshot,
        time,
        sentAt,
        Writer.of(source, time),
        connector == ConnectorKind.POSTGRES && Positions.namesNoCommit(source));
  }

  boolean hasNumbers() {
    return !transaction.isEmpty();
  }

  /** Whether that position has the same rising part. */
  boolean sharesTransactionWith(String other) {
    return hasNumbers() && other.startsWith(transaction);
  }

  /** Both clocks count for a snapshot row: some connectors put its time in the wrong zone. */
  long latestTime() {
    return isSnapshot ? Math.max(time, sentAt) : time;
  }

  long earliestTime() {
    boolean hasBoth = time != Decoded.NO_EVENT_TIME && sentAt != Decoded.NO_EVENT_TIME;
    return isSnapshot && hasBoth ? Math.min(time, sentAt) : latestTime();
  }
}
