package io.tidewater.operators.debezium;

import io.tidewater.operators.decode.BadValueException;
import org.jspecify.annotations.Nullable;

/**
 * Gives positions to the changes of one Kafka partition, in the order in which they are read.
 *
 * <p>The first transaction that PostgreSQL streams after a snapshot has usually written below the
 * snapshot's LSN, and names no previous commit. So nothing in its records puts it after the
 * snapshot, but the snapshot's rows come before it in the partition and say where.
 */
final class PartitionOrder {
  private record Snapshot(int generation, String position, String newestChangeBefore) {}

  private String newestChange = "";
  private @Nullable Snapshot snapshot;

  String positionOf(int generation, Source source, boolean isSnapshot) throws BadValueException {
    String position = Positions.of(generation, source, isSnapshot);
    if (isSnapshot) {
      if (Positions.isBeforeFirstCommit(source)) {
        snapshot = new Snapshot(generation, position, newestChange);
      }
      return position;
    }
    if (position.compareTo(newestChange) > 0) {
      newestChange = position;
    }
    Snapshot last = snapshot;
    if (last != null
        && position.compareTo(last.position()) < 0
        && generation == last.generation()
        && Positions.isBeforeFirstCommit(source)
        // Otherwise it is an old change that was sent again.
        && position.compareTo(last.newestChangeBefore()) > 0) {
      return Positions.justAfter(last.position(), source);
    }
    return position;
  }
}
