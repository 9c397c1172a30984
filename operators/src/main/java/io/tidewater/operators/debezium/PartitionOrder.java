package io.tidewater.operators.debezium;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * Gives positions to the changes of one Kafka partition, in the order in which they are read.
 *
 * <p>The first transaction that PostgreSQL streams after a snapshot has usually written below the
 * snapshot's LSN, and names no previous commit. So nothing in its records puts it after the
 * snapshot, but the snapshot's rows come before it in the partition and say where.
 */
final class PartitionOrder {
  private final EarlierPositions earlier;
  private String newestChange = "";

  /** The last snapshot, with the changes before it. Null until it is known. */
  private EarlierPositions.@Nullable Highest last;

  PartitionOrder(EarlierPositions earlier) {
    this.earlier = earlier;
  }

  String positionOf(int generation, Source source, boolean isSnapshot, KafkaRecord record)
      throws BadValueException, UnavailableException {
    String position = Positions.of(generation, source, isSnapshot);
    if (!Positions.isBeforeFirstCommit(source)) {
      noteChange(position, isSnapshot);
      return position;
    }
    if (isSnapshot) {
      last = new EarlierPositions.Highest(position, newestChange);
      return position;
    }
    if (last == null) {
      last = earlier.before(record);
    }
    noteChange(position, false);
    boolean isOvertaken =
        position.compareTo(last.snapshot()) < 0
            && last.snapshot().startsWith(position.substring(0, position.indexOf('.') + 1))
            // Otherwise it is an old change that was sent again.
            && (position.compareTo(last.change()) > 0
                || last.change().compareTo(last.snapshot()) > 0);
    return isOvertaken ? Positions.justAfter(last.snapshot(), source) : position;
  }

  private void noteChange(String position, boolean isSnapshot) {
    if (!isSnapshot && position.compareTo(newestChange) > 0) {
      newestChange = position;
    }
  }
}
