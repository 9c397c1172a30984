package io.tidewater.operators.format.internal.debezium;

import static io.tidewater.operators.format.internal.debezium.Positions.isBelow;
import static io.tidewater.operators.format.internal.debezium.Positions.max;

import io.tidewater.operators.decode.Decoded;
import java.util.ArrayList;
import java.util.List;

/**
 * A stretch of a log in which positions rise, as one Kafka partition has seen it. A fail-over or a
 * restore begins the next. Its positions are those of {@link LogPlace}, without its own number.
 *
 * @param number how many were found before it
 * @param since the time of its first record
 * @param changeBeforeSnapshot the highest change that came before its last snapshot
 * @param transactionStart the first position of its latest transaction
 * @param writers how far each had come, the latest first
 */
record LogGeneration(
    int number,
    long since,
    Highest change,
    Highest snapshot,
    String changeBeforeSnapshot,
    String transactionStart,
    List<Reach> writers) {
  static final int MAX_WRITERS = 8;

  /** A binlog's times may be whole seconds. */
  private static final long COARSEST_CLOCK_MILLIS = 1000;

  /** The highest position and the highest time among some records. */
  record Highest(String position, long time) {
    static final Highest NONE = new Highest("", Decoded.NO_EVENT_TIME);

    Highest with(String otherPosition, long otherTime) {
      return new Highest(max(position, otherPosition), Math.max(time, otherTime));
    }

    boolean covers(String otherPosition, long otherTime) {
      return !isBelow(position, otherPosition) && otherTime <= time;
    }
  }

  /** See {@link LogPlace.Writer}. */
  record Reach(int id, long reached) {}

  static LogGeneration beginning(int number, long since) {
    return new LogGeneration(number, since, Highest.NONE, Highest.NONE, "", "", List.of());
  }

  String highest() {
    return max(change.position, snapshot.position);
  }

  long latestTime() {
    return Math.max(change.time, snapshot.time);
  }

  /** Whether the record is one that it has had, as far as can be told. */
  boolean covers(LogPlace place) {
    if (place.isSnapshot()) {
      return snapshot.covers(place.position(), place.earliestTime());
    }
    // After a fail-over, a GTID comes again at the new server's position.
    boolean isPlaced = place.writer().hasGtid() && !writers.isEmpty();
    return !isNew(place) && (isPlaced || !isBelow(change.position, positionOf(place)));
  }

  /** Whether the record is from between its last and the first of its successor. */
  boolean runsOnTo(LogPlace place, LogGeneration successor) {
    boolean isOwn = place.isSnapshot() || place.writer().id() == 0 || indexOf(place.writer()) >= 0;
    boolean goesOnThere = place.writer().hasGtid() && successor.indexOf(place.writer()) >= 0;
    return isOwn
        && !goesOnThere
        && place.latestTime() != Decoded.NO_EVENT_TIME
        && place.latestTime() + COARSEST_CLOCK_MILLIS < successor.since
        && isBelow(max(highest(), successor.highest()), place.position());
  }

  /** Whether a change was committed after all that it has had, by the clock or by its writer. */
  boolean isNew(LogPlace place) {
    return place.time() > change.time || isOfNewWriter(place) || isPastItsWriter(place);
  }

  boolean isOfNewWriter(LogPlace place) {
    return !writers.isEmpty() && indexOf(place.writer()) < 0;
  }

  /** Whether it has had this writer, or cannot tell. */
  boolean mayHave(LogPlace place) {
    return place.isSnapshot() || !isOfNewWriter(place);
  }

  /** Whether the change has the GTID of its latest transaction. */
  boolean endsWithGtidOf(LogPlace place) {
    return place.writer().hasGtid()
        && indexOf(place.writer()) == 0
        && writers.get(0).reached == place.writer().reached();
  }

  /**
   * The record's position here. PostgreSQL's first transaction after a snapshot has usually written
   * below the snapshot's LSN, and names no previous commit, or after a restart a false one. The
   * snapshot stands in for that commit.
   */
  String positionOf(LogPlace place) {
    String position = place.position();
    if (place.isSnapshot()
        || place.connector() != ConnectorKind.POSTGRES
        || !place.hasNumbers()
        || !isBelow(position, snapshot.position)
        || !Positions.areComparable(position, snapshot.position)) {
      return position;
    }
    boolean followsSnapshot =
        (place.namesNoCommit() && isBelow(changeBeforeSnapshot, position))
            || (place.time() > snapshot.time && snapshot.time != Decoded.NO_EVENT_TIME)
            || (Positions.isJustAfter(change.position, snapshot.position)
                && place.time() >= change.time);
    return followsSnapshot ? Positions.justAfter(snapshot.position, place) : position;
  }

  LogGeneration withSnapshotRow(LogPlace place) {
    boolean isAnother = isBelow(snapshot.position, place.position());
    return new LogGeneration(
        number,
        since,
        change,
        snapshot.with(place.position(), place.earliestTime()),
        isAnother ? change.position : changeBeforeSnapshot,
        transactionStart,
        writers);
  }

  /** After a change that is at its end, with the position that it was given. */
  LogGeneration withChange(LogPlace place, String position) {
    LogPlace.Writer writer = place.writer();
    int index = indexOf(writer);
    // If an old GTID was taken for the latest, the rest of its stretch must count as new too.
    long before = index < 0 || writer.hasGtid() ? Long.MIN_VALUE : writers.get(index).reached;
    List<Reach> now = new ArrayList<>(writers.size() + 1);
    now.add(new Reach(writer.id(), Math.max(before, writer.reached())));
    for (int i = 0; i < writers.size() && now.size() < MAX_WRITERS; i++) {
      if (i != index) {
        now.add(writers.get(i));
      }
    }
    return new LogGeneration(
        number,
        since,
        change.with(position, place.time()),
        snapshot,
        changeBeforeSnapshot,
        !writer.hasGtid() ? "" : endsWithGtidOf(place) ? transactionStart : place.position(),
        now);
  }

  private boolean isPastItsWriter(LogPlace place) {
    int index = indexOf(place.writer());
    return index >= 0 && place.writer().reached() > writers.get(index).reached;
  }

  private int indexOf(LogPlace.Writer writer) {
    for (int i = 0; i < writers.size(); i++) {
      if (writers.get(i).id == writer.id()) {
        return i;
      }
    }
    return -1;
  }
}
