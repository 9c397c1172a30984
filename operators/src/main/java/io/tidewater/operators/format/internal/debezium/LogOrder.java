package io.tidewater.operators.format.internal.debezium;

import static io.tidewater.operators.format.internal.debezium.Positions.isBelow;
import static io.tidewater.operators.format.internal.debezium.Positions.max;

import io.tidewater.operators.decode.Decoded;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives positions to the records of one log in one Kafka partition.
 *
 * <p>A connector sends changes in the database's order, and after a restart sends a stretch again,
 * up to its end. So Kafka's order is right in the end, and positions only keep such a stretch from
 * showing old rows meanwhile. Where it is unclear whether a record is new, it therefore counts as
 * new.
 *
 * @param log as in {@link LogPlace}
 * @param generations the oldest first; never empty
 * @param previous the position that the previous change was given
 */
record LogOrder(int log, List<LogGeneration> generations, String previous) {
  static final int MAX_GENERATIONS = 6;

  /** No connector goes back this far. */
  private static final long LONGEST_STRETCH_MILLIS = Duration.ofDays(1).toMillis();

  /** A record's position, and the order after it. */
  record Step(LogOrder order, String position) {}

  /**
   * What the partition adds to a record.
   *
   * @param unseenUpTo changes up to this time may have been passed over, as compaction removed them
   * @param ordersVersions whether positions decide between a key's versions. If not, a record that
   *     is sent again must keep its position
   */
  record Setting(long unseenUpTo, boolean ordersVersions) {
    boolean mayHaveMissed(LogPlace place) {
      return isWithin(0, place);
    }

    /** Whether a stretch with this GTID could reach back to changes that were passed over. */
    boolean isNearMissed(LogPlace place) {
      return place.writer().hasGtid() && isWithin(LONGEST_STRETCH_MILLIS, place);
    }

    private boolean isWithin(long millis, LogPlace place) {
      return ordersVersions
          && unseenUpTo != Decoded.NO_EVENT_TIME
          && place.time() <= unseenUpTo + millis;
    }
  }

  static LogOrder beginning(int log, LogGeneration first) {
    return new LogOrder(log, List.of(first), "");
  }

  LogGeneration current() {
    return generations.get(generations.size() - 1);
  }

  /** The highest position that it has given. */
  String highest() {
    return Positions.raise(current().highest(), current().number());
  }

  Step place(LogPlace place, Setting setting) {
    for (int i = 0; i < generations.size() - 1; i++) {
      LogGeneration older = generations.get(i);
      if ((older.covers(place) || older.runsOnTo(place, generations.get(i + 1)))
          && !current().endsWithGtidOf(place)) {
        return again(place, older, setting);
      }
    }
    if (!place.hasNumbers()) {
      return withoutNumbers(place, setting);
    }
    return place.isSnapshot() ? snapshotRow(place, setting) : change(place, setting);
  }

  /** The position of a record that comes from outside the stream, such as from an archive. */
  String placeByTime(LogPlace place) {
    if (!place.hasNumbers()) {
      return place.position();
    }
    for (int i = generations.size() - 1; i >= 0; i--) {
      if (place.earliestTime() >= generations.get(i).since()) {
        return Positions.raise(place.position(), generations.get(i).number());
      }
    }
    // Earlier than all and yet higher, it is from a log that ended before the stream began.
    return isBelow(generations.get(0).highest(), place.position())
            && place.time() != Decoded.NO_EVENT_TIME
        ? Positions.FIRST
        : place.position();
  }

  /** Goes on in a generation that another partition has found. */
  LogOrder joining(LogGeneration found) {
    return begin(LogGeneration.beginning(found.number(), found.since()), generations);
  }

  private Step change(LogPlace place, Setting setting) {
    LogGeneration now = current();
    String highest = now.change().position();
    String position = now.positionOf(place);
    if (isKnownElsewhere(place) && setting.ordersVersions && !mayBeOnlyCopy(place, setting)) {
      // Its position says nothing of its age, and the table has the change already.
      return new Step(this, Positions.raise(Positions.lowest(position), now.number()));
    }
    if (continuesTransaction(place)) {
      return atEnd(place, setting.ordersVersions ? max(position, highest) : position);
    }
    if (isBelow(position, highest)) {
      return now.isNew(place) ? restart(place, setting) : again(place, now, setting);
    }
    boolean isAfterSnapshot =
        (place.time() > now.snapshot().time() && now.snapshot().time() != Decoded.NO_EVENT_TIME)
            || now.isOfNewWriter(place);
    return isBelow(position, now.snapshot().position()) && isAfterSnapshot
        ? restart(place, setting)
        : atEnd(place, position);
  }

  private Step snapshotRow(LogPlace place, Setting setting) {
    LogGeneration now = current();
    if (isBelow(place.position(), now.highest())
        && !place.sharesTransactionWith(now.highest())
        && !now.covers(place)
        && place.latestTime() > now.latestTime()) {
      return restart(place, setting);
    }
    return new Step(
        with(now.withSnapshotRow(place), previous),
        Positions.raise(place.position(), now.number()));
  }

  /** Only Kafka's order is left, unless its time puts it before changes that have numbers. */
  private Step withoutNumbers(LogPlace place, Setting setting) {
    LogGeneration now = current();
    boolean isOld =
        Positions.hasNumbers(now.highest())
            && place.latestTime() < now.latestTime()
            && place.latestTime() != Decoded.NO_EVENT_TIME;
    String position =
        isOld || !setting.ordersVersions ? place.position() : max(place.position(), now.highest());
    LogGeneration after =
        place.isSnapshot() ? now.withSnapshotRow(place) : now.withChange(place, position);
    return new Step(with(after, previous), Positions.raise(position, now.number()));
  }

  /** An old GTID at a position that it cannot have had: a new server sends it again. */
  private boolean isKnownElsewhere(LogPlace place) {
    LogGeneration now = current();
    String highest = now.change().position();
    return place.writer().hasGtid()
        && !now.writers().isEmpty()
        && !now.isNew(place)
        && !now.endsWithGtidOf(place)
        // A replica that applies in parallel can swap two GTIDs, but not from file to far file.
        && (place.sharesTransactionWith(highest)
            || Positions.skipsFiles(highest, place.position()));
  }

  /** A new server may also take the latest transaction up, at positions of its own. */
  private boolean continuesTransaction(LogPlace place) {
    LogGeneration now = current();
    return (place.connector().fallsInsideTransactions()
            && place.sharesTransactionWith(now.change().position()))
        || (now.endsWithGtidOf(place) && isBelow(place.position(), now.transactionStart()));
  }

  private Step atEnd(LogPlace place, String position) {
    LogGeneration now = current();
    String given = Positions.raise(position, now.number());
    return new Step(with(now.withChange(place, position), given), given);
  }

  /** A record that was sent again gets the generation that it had, and so loses to later ones. */
  private Step again(LogPlace place, LogGeneration its, Setting setting) {
    if (!place.isSnapshot() && mayBeOnlyCopy(place, setting)) {

      return restart(place, setting);
    }
    String position = Positions.raise(its.positionOf(place), its.number());
    if (place.isSnapshot()) {
      return new Step(this, position);
    }
    if (setting.ordersVersions && place.connector().fallsInsideTransactions()) {
      String transaction = Positions.raise(place.transaction(), its.number());
      if (place.hasNumbers() && setting.mayHaveMissed(place)) {
        position = Positions.endOf(transaction);
      } else if (place.hasNumbers() && previous.startsWith(transaction)) {
        position = max(position, previous);
      }
    }
    return new Step(new LogOrder(log, generations, position), position);
  }

  /**
   * Whether a GTID that seems to be old may have been passed over, and be at another position now.
   */
  private boolean mayBeOnlyCopy(LogPlace place, Setting setting) {
    return setting.isNearMissed(place) && (setting.mayHaveMissed(place) || current().number() > 0);
  }

  /** The log has begun again, and this is its first record. */
  private Step restart(LogPlace place, Setting setting) {
    // If it only seems new, the rest of its stretch must not fall back behind it.
    boolean mayBeSentAgain = setting.isNearMissed(place);
    int number = Positions.raiseAbove(highest(), place.position());
    LogOrder next =
        begin(
            LogGeneration.beginning(number, place.earliestTime()),
            mayBeSentAgain ? List.of() : generations);
    return place.isSnapshot()
        ? next.snapshotRow(place, setting)
        : next.atEnd(place, place.position());
  }

  private LogOrder begin(LogGeneration next, List<LogGeneration> before) {
    List<LogGeneration> all = new ArrayList<>(before);
    all.add(next);
    return new LogOrder(
        log, List.copyOf(all.subList(Math.max(0, all.size() - MAX_GENERATIONS), all.size())), "");
  }

  private LogOrder with(LogGeneration now, String given) {
    List<LogGeneration> all = new ArrayList<>(generations);
    all.set(all.size() - 1, now);
    return new LogOrder(log, all, given);
  }
}
