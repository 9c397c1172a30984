package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.EarlierPositions.Stored;
import io.tidewater.operators.format.internal.debezium.LogGeneration.Highest;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The orders that a table's rows show, for partitions that have no stored memory. */
final class StoredOrders {
  private final EarlierPositions earlier;
  private final ChangeLog log;
  private @Nullable List<Stored> highest;

  StoredOrders(EarlierPositions earlier, ChangeLog log) {
    this.earlier = earlier;
    this.log = log;
  }

  /** Of the record's partition, without a snapshot that came after the record. */
  PartitionOrder before(KafkaRecord record) throws UnavailableException {
    return of(
        row ->
            row.topic().equals(record.topic())
                && row.partition() == record.partition()
                && !(row.isSnapshot() && row.offset() >= record.offset()));
  }

  /** Of all partitions together. */
  PartitionOrder ofAll() throws UnavailableException {
    return of(row -> true);
  }

  private PartitionOrder of(Predicate<Stored> wanted) throws UnavailableException {
    if (highest == null) {
      highest = earlier.highest();
    }
    List<Stored> rows = highest.stream().filter(wanted).toList();
    Stored top = rows.stream().max(Comparator.comparing(Stored::position)).orElse(null);
    if (top == null) {
      return PartitionOrder.NONE;
    }
    int declared = Positions.restartsUpTo(top.committedAt(), log.restarts());
    int number = Math.max(0, Positions.generation(top.position()) - declared);
    Highest change = highestOf(rows, row -> !row.isSnapshot(), number);
    Highest snapshot = highestOf(rows, Stored::isSnapshot, number);
    String changeBeforeSnapshot =
        Positions.isBelow(change.position(), snapshot.position()) ? change.position() : "";
    return PartitionOrder.of(
        LogOrder.beginning(
            LogPlace.NAMELESS,
            new LogGeneration(
                number, top.committedAt(), change, snapshot, changeBeforeSnapshot, "", List.of())));
  }

  private static Highest highestOf(List<Stored> rows, Predicate<Stored> kind, int number) {
    return rows.stream()
        .filter(kind.and(row -> Positions.generation(row.position()) >= number))
        .max(Comparator.comparing(Stored::position))
        .map(row -> new Highest(Positions.raise(row.position(), -number), row.committedAt()))
        .orElse(Highest.NONE);
  }
}
