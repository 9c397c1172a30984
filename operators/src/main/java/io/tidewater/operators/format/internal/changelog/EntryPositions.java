package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each entry its position, from its partition's memory. Tables store these, so their spelling
 * must not change. An instance serves one thread.
 */
final class EntryPositions {
  /**
   * A time that is further ahead of its record's timestamp must not hold up the partition's clock.
   */
  private static final long MAX_LEAD_MILLIS = 60_000;

  private record Partition(String topic, int number) {}

  private final ChangeLog log;
  private final boolean isHistory;

  /** For records that come without a memory, such as a backfill's. */
  private final Map<Partition, EntryOrder> own = new HashMap<>();

  private String foremostText = "";
  private EntryOrder foremost;

  EntryPositions(ChangeLog log, boolean isHistory) {
    this.log = log;
    this.isHistory = isHistory;
    this.foremost = EntryOrder.read("", log.tool());
  }

  /** The entry's origin, whose position each row adds to. Null if the table has had the record. */
  @Nullable Origin place(LogEntry entry, KafkaRecord record) {
    Moment moment = entry.moment();
    if (log.use() != ChangeLog.Use.MIRROR) {
      return originOf(entry, fixedPosition(moment), moment.committedAt());
    }
    PartitionMemory memory = record.memory();
    if (memory == null) {
      EntryOrder before = ownOrder(record);
      return step(entry, record, before, before.recent().hasHad(record, moment), keeperOf(record));
    } else if (!memory.isInTurn() && isBlank(memory)) {
      return alone(entry, record, foremostIn(memory).trail());
    }
    EntryOrder before = orderIn(memory);
    if (memory.isInTurn()) {
      before = before.joining(foremostIn(memory), moment);
      // So a side topic's copy gets the same position, without the other partitions.
      memory.revise(before);
    }
    boolean isResent = memory.isInTurn() && before.recent().hasHad(record, moment);
    return step(entry, record, before, isResent, memory::followWith);
  }

  private @Nullable Origin step(
      LogEntry entry,
      KafkaRecord record,
      EntryOrder before,
      boolean isResent,
      Consumer<EntryOrder> keeper) {
    if (isResent) {
      keeper.accept(before.passing(record));
      return null;
    }
    Moment moment = entry.moment();
    if (before.hasPassed(moment)) {
      keeper.accept(before.passing(record));
      return originOf(entry, before.positionOfCopy(moment, record), moment.committedAt());
    }
    EntryOrder after = before.after(entry, record, limitOf(record));
    keeper.accept(after);
    // A binlog has the time at which a statement began, so one that waited for a lock seems
    // earlier.
    boolean keepsTime = !isHistory || moment.trail() != 0;
    return originOf(
        entry,
        after.positionOf(moment, record),
        keepsTime ? moment.committedAt() : Math.max(moment.committedAt(), after.latestCommit()));
  }

  /**
   * A backfill's record. Unless it is from the trail that the live job reads, its position is left
   * out, since it may be higher than those of later changes.
   */
  private @Nullable Origin alone(LogEntry entry, KafkaRecord record, TrailGeneration live) {
    Moment moment = entry.moment();
    if (moment.trail() != 0 && live.first() != 0 && moment.committedAt() >= live.since()) {
      return originOf(
          entry,
          EntryOrder.positionAt(live.number(), moment.trail(), record),
          moment.committedAt());
    }

    return step(
        new LogEntry(entry.op(), entry.table(), moment.withoutTrail(), entry.rows()),
        record,
        ownOrder(record),
        false,
        keeperOf(record));
  }

  private Consumer<EntryOrder> keeperOf(KafkaRecord record) {
    return order -> own.put(new Partition(record.topic(), record.partition()), order);
  }

  /** Where every change is kept, it must get the same position each time that it is sent. */
  private static String fixedPosition(Moment moment) {
    return LogNumbers.spell(
        LongStream.concat(
                LongStream.of(0, moment.trail(), moment.committedAt()),
                moment.serial().stream().mapToLong(Long::longValue))
            .toArray());
  }

  private static long limitOf(KafkaRecord record) {
    long sentAt = LogNumbers.sentAt(record, 0);
    return sentAt == 0 || sentAt > Long.MAX_VALUE - MAX_LEAD_MILLIS
        ? Long.MAX_VALUE
        : sentAt + MAX_LEAD_MILLIS;
  }

  private static Origin originOf(LogEntry entry, String position, long time) {
    return new Origin(entry.op(), position, time, entry.op().equals("r"), entry.table(), "");
  }

  private EntryOrder ownOrder(KafkaRecord record) {
    EntryOrder last = own.get(new Partition(record.topic(), record.partition()));
    return last != null && record.offset() >= last.recent().nextOffset()
        ? last
        : EntryOrder.read("", log.tool());
  }

  private static boolean isBlank(PartitionMemory memory) {
    return !(memory.known() instanceof EntryOrder) && memory.known().text().isEmpty();
  }

  private EntryOrder orderIn(PartitionMemory memory) {
    return memory.known() instanceof EntryOrder order
        ? order
        : EntryOrder.read(memory.known().text(), log.tool());
  }

  private EntryOrder foremostIn(PartitionMemory memory) {
    String text = memory.foremost();
    if (!text.equals(foremostText)) {
      foremost = EntryOrder.read(text, log.tool());
      foremostText = text;
    }
    return foremost;
  }
}
