package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the records of one Kafka partition have shown of their order.
 *
 * <p>A tool sends changes in the database's order, and after a restart sends a stretch again, up to
 * its end. So Kafka's order is right in the end, and where it is unclear whether a record is new,
 * it counts as new. Without a position in the log, a record's clock is raised to the highest before
 * it. The clock then decides only between partitions, and the offset within one.
 *
 * @param clock with {@code tick}, the highest so far
 * @param count that of the latest record; 0 if its clock was not the highest
 * @param latestCommit the highest commit time so far
 */
record EntryOrder(
    ChangeLog.Tool tool,
    TrailGeneration trail,
    long clock,
    long tick,
    long count,
    long latestCommit,
    RecentRecords recent)
    implements PartitionMemory.Content {
  private static final String VERSION = "e1";

  /**
   * Reads a stored text. After another tool's, it begins a generation that beats all of that one's.
   *
   * @throws IllegalStateException if a later release wrote it
   */
  static EntryOrder read(String text, ChangeLog.Tool tool) {
    if (text.isEmpty()) {
      return beginning(tool, 0);
    }
    String[] parts = text.split(",", -1);
    long generation =
        parts[0].isEmpty() ? 0 : Long.parseLong(parts[0].split("\\.", -1)[0].substring(1));
    if (parts[1].startsWith("e") && !parts[1].equals(VERSION)) {
      throw new IllegalStateException(
          "The order of a change log is stored in format version %s, and this release reads only %s"
              .formatted(parts[1], VERSION));
    } else if (!parts[1].equals(VERSION) || !parts[2].equals(tool.name())) {
      return beginning(tool, generation + 1);
    }
    Iterator<String> in = List.of(parts).listIterator(3);
    LongSupplier number = () -> Long.parseLong(in.next());
    return new EntryOrder(
        tool,
        new TrailGeneration(
            generation,
            number.getAsLong(),
            number.getAsLong(),
            number.getAsLong(),
            number.getAsLong(),
            number.getAsLong() != 0),
        number.getAsLong(),
        number.getAsLong(),
        number.getAsLong(),
        number.getAsLong(),
        new RecentRecords(
            number.getAsLong(),
            number.getAsLong(),
            number.getAsLong(),
            number.getAsLong(),
            (int) number.getAsLong(),
            RecentRecords.parse(in.next())));
  }

  private static EntryOrder beginning(ChangeLog.Tool tool, long generation) {
    return new EntryOrder(tool, TrailGeneration.empty(generation), 0, 0, 0, 0, RecentRecords.NONE);
  }

  /** The generation and its highest position come first, so the greatest text is the foremost. */
  @Override
  public String text() {
    return Stream.of(
            LogNumbers.spell(trail.number(), trail.highest()),
            VERSION,
            tool.name(),
            trail.first(),
            trail.since(),
            trail.highest(),
            trail.until(),
            trail.hasChangedRows() ? 1 : 0,
            clock,
            tick,
            count,
            latestCommit,
            recent.nextOffset(),
            recent.latestTime(),
            recent.halfwayTime(),
            recent.unknownUpTo(),
            recent.batch(),
            recent.spelt())
        .map(String::valueOf)
        .collect(Collectors.joining(","));
  }

  /** The same, in the generation that the partition with the highest position shows. */
  EntryOrder joining(EntryOrder foremost, Moment moment) {
    long number = trail.numberBeside(foremost.trail, moment);
    return number == trail.number()
        ? this
        : new EntryOrder(
            tool, TrailGeneration.empty(number), clock, tick, count, latestCommit, recent);
  }

  /**
   * Whether a record is a copy. A clock that was set back, or a restart, lowers only one of the
   * two.
   */
  boolean hasPassed(Moment moment) {
    return moment.count() != 0
        && moment.count() < count
        && moment.clock() < clock
        && moment.committedAt() <= latestCommit;
  }

  /** It keeps its own clock, and so loses to the changes after it. */
  String positionOfCopy(Moment moment, KafkaRecord record) {
    return LogNumbers.spell(
        trail.number(), 0, moment.clock(), moment.tick(), epochOf(record), record.offset());
  }

  /** After a record that it has had. */
  EntryOrder passing(KafkaRecord record) {
    return new EntryOrder(tool, trail, clock, tick, count, latestCommit, recent.passing(record));
  }

  /** After any other. It remembers no time above the limit. */
  EntryOrder after(LogEntry entry, KafkaRecord record, long limit) {
    Moment moment = entry.moment();
    long own = Math.min(moment.clock(), limit);
    boolean isLater = own > clock || (own == clock && moment.tick() > tick);
    return new EntryOrder(
        tool,
        moment.trail() == 0
            ? trail
            : trail.after(
                moment.trail(), Math.min(moment.committedAt(), limit), !entry.op().equals("c")),
        isLater ? own : clock,
        isLater ? moment.tick() : tick,
        own < clock ? 0 : moment.count(),
        moment.committedAt() > limit ? latestCommit : Math.max(latestCommit, moment.committedAt()),
        recent.after(record, moment));
  }

  /** The position of the record that it comes after. */
  String positionOf(Moment moment, KafkaRecord record) {
    long place = moment.trail() == 0 ? trail.highest() : moment.trail();
    return place == 0
        ? LogNumbers.spell(trail.number(), 0, clock, tick, epochOf(record), record.offset())
        : positionAt(trail.number(), place, record);
  }

  static String positionAt(long generation, long place, KafkaRecord record) {
    return LogNumbers.spell(generation, place, epochOf(record), record.offset());
  }

  /** A backfill's is negative. */
  private static long epochOf(KafkaRecord record) {
    return Math.max(0, record.epoch() + 1L);
  }
}
