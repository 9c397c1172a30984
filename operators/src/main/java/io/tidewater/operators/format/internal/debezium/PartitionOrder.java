package io.tidewater.operators.format.internal.debezium;

import static io.tidewater.operators.format.internal.debezium.Positions.isBelow;
import static io.tidewater.operators.format.internal.debezium.Positions.max;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * What the records of one Kafka partition have shown of the order of their logs. Shards that are
 * routed into one topic give it several.
 *
 * @param logs the latest first
 * @param next the place of the record that would follow without a gap
 * @param unseenUpTo see {@link LogOrder.Setting}
 * @param hasGap whether records were passed over since the last change
 * @param deletedKey the hash of the Kafka key, if the previous record was a delete
 */
record PartitionOrder(
    List<LogOrder> logs,
    Offset next,
    long unseenUpTo,
    boolean hasGap,
    @Nullable Integer deletedKey,
    LoneTombstones tombstones)
    implements PartitionMemory.Content {
  static final PartitionOrder NONE =
      new PartitionOrder(
          List.of(), new Offset(0, 0), Decoded.NO_EVENT_TIME, false, null, LoneTombstones.NONE);

  /** Of all logs together. A log that is forgotten comes back above all the others. */
  private static final int MAX_GENERATIONS = 24;

  record Offset(int epoch, long offset) {}

  /** A record's position, and the order after it. */
  record Step(PartitionOrder order, String position) {}

  /** What a change does to its key. */
  enum Effect {
    WRITE,
    DELETE
  }

  static PartitionOrder of(LogOrder log) {
    return new PartitionOrder(
        List.of(log), NONE.next, NONE.unseenUpTo, false, null, NONE.tombstones);
  }

  @Override
  public String text() {
    return OrderFormat.write(this);
  }

  /** The highest position that it has given; empty if none. */
  String highest() {
    String highest = tombstones.position();
    for (LogOrder log : logs) {
      highest = max(highest, log.highest());
    }
    return highest;
  }

  /** After a record that has no position, such as a heartbeat. */
  PartitionOrder passing(KafkaRecord record) {
    return new PartitionOrder(
        logs, after(record), unseenUpTo, hasGap || !isNext(record), null, tombstones);
  }

  /**
   * After a record of another table. It counts as a gap, as it does where the source leaves it out,
   * and as a delete, so that its tombstone is ignored.
   */
  PartitionOrder passingOthers(KafkaRecord record) {
    return new PartitionOrder(logs, after(record), unseenUpTo, true, hash(record), tombstones);
  }

  /** Whether the record is the tombstone that Debezium sends straight after each delete. */
  boolean followsItsDelete(KafkaRecord tombstone) {
    return deletedKey != null && isNext(tombstone) && deletedKey == hash(tombstone);
  }

  /** A tombstone without its delete beats all that the partition had before it. */
  Step placeTombstone(KafkaRecord record) {
    String position = max(highest(), Positions.FIRST);
    return new Step(
        new PartitionOrder(
            logs,
            after(record),
            unseenUpTo,
            hasGap || !isNext(record),
            null,
            tombstones.with(hash(record), position)),
        position);
  }

  /**
   * The same order, with the record's log first, in the generation that other partitions show.
   *
   * @param foremost the partition with the highest position, which a key may have come from
   */
  PartitionOrder readyFor(LogPlace place, PartitionOrder foremost) {
    LogOrder own = logOf(place);
    LogOrder log = joining(own != null ? own : newLog(place, foremost), place, foremost);
    return new PartitionOrder(leading(log), next, unseenUpTo, hasGap, deletedKey, tombstones);
  }

  /** Places the change or the snapshot row that it is {@link #readyFor}. */
  Step place(LogPlace place, Effect effect, KafkaRecord record, boolean ordersVersions) {
    LogOrder log = logs.get(0);
    long unseen = unseenUpTo;
    boolean forgetsWriter =
        log.current().writers().size() == LogGeneration.MAX_WRITERS
            && !log.current().mayHave(place);
    if (hasGap || !isNext(record) || forgetsWriter) {
      unseen = Math.max(Math.max(unseen, place.latestTime()), log.current().latestTime());
    }
    LogOrder.Step step = log.place(place, new LogOrder.Setting(unseen, ordersVersions));
    boolean isBuried =
        isBelow(step.position(), tombstones.position()) && tombstones.mayHave(hash(record));
    return new Step(
        new PartitionOrder(
            leading(step.order()),
            after(record),
            unseen,
            false,
            effect == Effect.DELETE ? Integer.valueOf(hash(record)) : null,
            tombstones),
        isBuried ? tombstones.position() : step.position());
  }

  /** A table's rows do not say which log they are from, so the first that comes takes them. */
  @Nullable LogOrder logOf(LogPlace place) {
    LogOrder found = null;
    for (LogOrder log : logs) {
      if (log.log() == place.log()) {
        return log;
      } else if (log.log() == LogPlace.NAMELESS) {
        found = new LogOrder(place.log(), log.generations(), log.previous());
      }
    }
    return found;
  }

  /** Another connector may have taken over, so its first record must beat the earlier ones. */
  private LogOrder newLog(LogPlace place, PartitionOrder foremost) {
    String highest = highest();
    boolean mayTrailItsSnapshot = place.namesNoCommit() && !place.isSnapshot();
    for (LogOrder other : foremost.logs) {
      if (place.earliestTime() > other.current().latestTime() && !mayTrailItsSnapshot) {
        highest = max(highest, other.highest());
      }
    }
    int number =
        place.sharesTransactionWith(highest) ? 0 : Positions.raiseTo(highest, place.position());
    LogOrder same = foremost.logOf(place);
    long since =
        same != null && same.current().number() == number
            ? Math.min(same.current().since(), place.earliestTime())
            : place.earliestTime();
    return LogOrder.beginning(place.log(), LogGeneration.beginning(number, since));
  }

  /** A partition that was idle or empty at a fail-over may never see its positions fall. */
  private static LogOrder joining(LogOrder log, LogPlace place, PartitionOrder foremost) {
    LogOrder other = foremost.logOf(place);
    if (other == null || other.current().number() <= log.current().number()) {
      return log;
    }
    LogGeneration own = log.current();
    boolean isNew = place.isSnapshot() ? place.latestTime() > own.latestTime() : own.isNew(place);
    for (int i = other.generations().size() - 1; isNew && i >= 0; i--) {
      LogGeneration found = other.generations().get(i);
      if (found.number() > own.number()
          && found.since() != Decoded.NO_EVENT_TIME
          && place.earliestTime() >= found.since()
          && found.mayHave(place)) {
        return log.joining(found);
      }
    }
    return log;
  }

  private List<LogOrder> leading(LogOrder latest) {
    List<LogOrder> all = new ArrayList<>(logs.size() + 1);
    all.add(latest);
    int generations = latest.generations().size();
    for (LogOrder log : logs) {
      if (log.log() != latest.log() && log.log() != LogPlace.NAMELESS) {
        generations += log.generations().size();
        if (generations <= MAX_GENERATIONS) {
          all.add(log);
        }
      }
    }
    return all;
  }

  boolean isNext(KafkaRecord record) {
    return record.offset() == next.offset && record.epoch() == next.epoch;
  }

  private static Offset after(KafkaRecord record) {
    return new Offset(record.epoch(), record.offset() + 1);
  }

  private static int hash(KafkaRecord record) {
    byte[] key = record.key();
    return key == null ? 0 : Utils.murmur2(key);
  }
}
