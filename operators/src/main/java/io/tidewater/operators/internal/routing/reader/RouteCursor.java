package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.source.Chunk;
import io.tidewater.operators.source.DeadLetterLimit;
import io.tidewater.operators.source.DeadLetterTally;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One route's place in one partition. If a record has to wait, the cursor keeps it and stays
 * behind, so that the other routes of the partition need not wait too.
 */
final class RouteCursor {
  private static final Reading OF_KNOWN_TABLE = new Reading.Ignored(FieldMatch.NOT_TAKEN);

  final RouteDecoding decoding;
  final TopicPartition partition;
  long offset;

  /** The scout's cursor in this partition, which this one must not pass. */
  @Nullable RouteCursor scout;

  /** Whether its event time is so far ahead of the route's other partitions that it should wait. */
  volatile boolean isAhead;

  private final int epoch;
  private final long limit;
  private PartitionMemory memory;
  private int leaderEpoch;
  private long end = -1;
  private Chunk.Kind state = Chunk.Kind.ORDINARY;
  private @Nullable PolledRecords held;

  /** How many records for other tables have come that no unreadable one is set against. */
  private long readable;

  RouteCursor(RouteDecoding decoding, PartitionSplit split) {
    this.decoding = decoding;
    this.partition = split.topicPartition();
    this.offset = split.offset();
    this.epoch = split.epoch();
    this.limit = decoding.route.settings().limit(partition);
    this.memory = PartitionMemory.inTurn(split.memory(), () -> decoding.foremost);
    this.leaderEpoch = split.leaderEpoch();
  }

  boolean wantsRecords() {
    return held == null && !isAhead && offset < bound();
  }

  OffsetAndMetadata place() {
    return LogTruncations.place(offset, leaderEpoch);
  }

  /** Says where it stands, with no records. */
  Delivery report() {
    return delivery(List.of(), null, state);
  }

  /** Goes past offsets that have expired. */
  Delivery skipTo(long earliest) {
    offset = earliest;
    // The old leader's records may end before this offset, which would look like a truncation.
    leaderEpoch = LogTruncations.NO_LEADER_EPOCH;
    return delivery(List.of(), null, Chunk.Kind.AFTER_GAP);
  }

  /** Tries the record that waits again, if there is one. */
  Delivery retry() {
    PolledRecords waiting = held;
    held = null;
    return waiting == null ? report() : read(waiting.only(0));
  }

  /** Reads on in records that cover its offset. */
  Delivery read(PolledRecords polled) {
    long to = Math.min(polled.next, bound());
    List<Reading> readings = new ArrayList<>();
    DeadLetterTally tally = new DeadLetterTally();
    IntUnaryOperator nextOwn = nextOwn(polled);
    IntPredicate isKnown = knownToScout(polled);
    int passed = 0;
    state = Chunk.Kind.ORDINARY;
    for (int index = polled.indexOf(offset), stop = polled.indexOf(to); index < stop; index++) {
      int own = Math.min(stop, nextOwn.applyAsInt(index));
      passed += own - index;
      readable += own - index;
      index = own;
      if (index == stop) {
        break;
      }
      ConsumerRecord<byte[], byte[]> record = polled.records.get(index);
      Reading reading = isKnown.test(index) ? OF_KNOWN_TABLE : decode(record);
      if (reading == null) {
        to = record.offset();
        hold(polled, index);
        break;
      }
      readings.add(reading);
      count(reading, polled.isUnreadable(index), tally);
      memory = memory.next();
    }
    addPassed(passed, readings);
    offset = Math.max(offset, to);
    end = polled.end;
    leaderEpoch = polled.leaderEpoch >= 0 ? polled.leaderEpoch : leaderEpoch;
    return delivery(readings, tally.isEmpty() ? null : tally.closed(decoding.reasons), state);
  }

  private long bound() {
    if (decoding.route.scout() == null) {
      return limit;
    }
    return scout == null ? offset : Math.min(limit, scout.offset);
  }

  /** Gives the first index, from the one given, whose record may be this route's. */
  private IntUnaryOperator nextOwn(PolledRecords polled) {
    int size = polled.records.size();
    SideOwner owner = decoding.sideOwner();
    if (owner != null) {
      return from -> {
        int index = from;
        while (index < size && polled.isOfOthers(index, owner)) {
          index++;
        }
        return index;
      };
    }
    BitSet own = polled.mayMatch(decoding.route.matches());
    own.set(size);
    return own::nextSetBit;
  }

  /** A scout need not read again a text that has a table. */
  private IntPredicate knownToScout(PolledRecords polled) {
    ScoutDecoder finder = decoding.scout;
    if (finder == null) {
      return index -> false;
    }
    FieldTexts texts = polled.textsOf(finder.field());
    return index -> finder.hasTable(texts.at(index)) && !polled.isUnreadable(index);
  }

  private void addPassed(int count, List<Reading> readings) {
    if (count > 0) {
      readings.add(
          new Reading.Passed(
              decoding.sideOwner() == null ? FieldMatch.NOT_TAKEN : SideOwner.OTHER_PIPELINE,
              count));
    }
  }

  /** Null if the record has to wait. */
  private @Nullable Reading decode(ConsumerRecord<byte[], byte[]> record) {
    try {
      Reading reading = decoding.read(record, epoch, memory);
      state = reading == null ? Chunk.Kind.AT_GATE : state;
      return reading;
    } catch (UnavailableException e) {
      decoding.noteWait(e);
      state = Chunk.Kind.WAITING;
      return null;
    }
  }

  private void hold(PolledRecords polled, int index) {
    held = polled.only(index);
    ScoutDecoder texts = decoding.scout;
    if (texts != null) {
      // All new tables of this poll can then be created at once.
      polled.records.stream()
          .skip(index)
          .forEach(record -> texts.decode(KafkaRecord.of(record, epoch, null)));
    }
  }

  /**
   * The limit on dead letters is of the table's own records. One that cannot be routed is dead in
   * every table, and would stop a rare one; so it counts only where most records are like it.
   */
  private void count(Reading reading, boolean isUnreadable, DeadLetterTally tally) {
    if (isUnreadable && readable > 0) {
      readable = Math.min(readable, DeadLetterLimit.WINDOW) - 1;
    } else {
      tally.add(reading);
    }
  }

  private Delivery delivery(
      List<Reading> readings, @Nullable DeadLetterTally tally, Chunk.Kind kind) {
    return new Delivery.Records(
        decoding.id,
        partition,
        new Chunk(readings, offset, end, kind, memory.known().text(), leaderEpoch),
        tally);
  }
}
