package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.UnavailableException;
import java.util.Optional;

/** Gives each record its position, from its partition's memory. An instance serves one thread. */
final class PositionAssigner {
  private final StoredOrders stored;
  private final boolean ordersVersions;
  private String foremostText = "";
  private PartitionOrder foremost = PartitionOrder.NONE;

  PositionAssigner(ChangeLog log, EarlierPositions earlier) {
    this.stored = new StoredOrders(earlier, log);
    this.ordersVersions = log.use() == ChangeLog.Use.MIRROR;
  }

  /** What the table shows of a partition that has no memory. */
  PartitionOrder storedBefore(KafkaRecord record) throws UnavailableException {
    return record.offset() == 0 && record.epoch() == 0
        ? PartitionOrder.NONE
        : stored.before(record);
  }

  String place(
      LogPlace place, PartitionOrder.Effect effect, KafkaRecord record, PartitionMemory memory)
      throws UnavailableException {
    if (!memory.isInTurn() && isBlank(memory)) {
      return alone(place, record, memory);
    }
    PartitionOrder order = orderIn(memory);
    PartitionOrder others = foremostIn(memory);
    if (order.logs().isEmpty() && others.logs().isEmpty() && memory.isInTurn()) {
      others = stored.ofAll();
    }
    order = order.readyFor(place, others);
    // So a side topic's copy gets the same position, without the other partitions.
    memory.revise(order);
    PartitionOrder.Step step = order.place(place, effect, record, ordersVersions);
    memory.followWith(step.order());
    return step.position();
  }

  /** The position at which a Kafka tombstone deletes its key; empty if it must not. */
  Optional<String> placeTombstone(KafkaRecord record, PartitionMemory memory) {
    PartitionOrder order = orderIn(memory);
    if (!ordersVersions
        || record.key() == null
        || order.followsItsDelete(record)
        || (!memory.isInTurn() && isBlank(memory))) {
      return Optional.empty();
    }
    PartitionOrder.Step step = order.placeTombstone(record);
    memory.followWith(step.order());
    return Optional.of(step.position());
  }

  /** Goes past a record, which is all that happens unless it is placed afterwards. */
  void pass(KafkaRecord record, PartitionMemory memory) {
    if (memory.isInTurn()) {
      memory.followWith(orderIn(memory).passing(record));
    }
  }

  void passOthers(KafkaRecord record, PartitionMemory memory) {
    if (memory.isInTurn()) {
      memory.followWith(orderIn(memory).passingOthers(record));
    }
  }

  static boolean isNext(KafkaRecord record, PartitionMemory memory) {
    return orderIn(memory).isNext(record);
  }

  static boolean isBlank(PartitionMemory memory) {
    return !(memory.known() instanceof PartitionOrder) && memory.known().text().isEmpty();
  }

  /**
   * A backfill's record, or one that was sent to a side topic with no memory. It begins no
   * generation.
   */
  private String alone(LogPlace place, KafkaRecord record, PartitionMemory memory)
      throws UnavailableException {
    LogOrder streamed = foremostIn(memory).logOf(place);
    if (streamed != null) {
      return streamed.placeByTime(place);
    }
    LogOrder log = place.namesNoCommit() ? stored.before(record).logOf(place) : null;
    return log == null ? place.position() : log.current().positionOf(place);
  }

  private static PartitionOrder orderIn(PartitionMemory memory) {
    return memory.known() instanceof PartitionOrder order
        ? order
        : OrderFormat.read(memory.known().text());
  }

  private PartitionOrder foremostIn(PartitionMemory memory) {
    String text = memory.foremost();
    if (!text.equals(foremostText)) {
      foremost = OrderFormat.read(text);
      foremostText = text;
    }
    return foremost;
  }
}
