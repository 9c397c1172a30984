package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.merge.BinaryMerge;
import io.tidewater.sinks.internal.merge.VersionedRows;
import io.tidewater.sinks.internal.write.PendingMerges.Kind;
import io.tidewater.sinks.internal.write.PendingMerges.Shape;
import java.util.IdentityHashMap;
import java.util.Optional;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Merges those of a partial table's keys that need none of the {@link EventFold}'s care. */
final class UsualFold {
  private final PendingMerges pending;
  private final VersionedRows rows;
  private final BinaryMerge merge;
  private final WriterAttempt attempt;
  private final PartitionedRows output;
  private final IdentityHashMap<Shape, Optional<int[]>> positions = new IdentityHashMap<>();

  UsualFold(
      PendingMerges pending,
      VersionedRows rows,
      BinaryMerge merge,
      WriterAttempt attempt,
      PartitionedRows output) {
    this.pending = pending;
    this.rows = rows;
    this.merge = merge;
    this.attempt = attempt;
    this.output = output;
  }

  /** For a key without a row. Returns false, and writes nothing, if the key is not a usual one. */
  boolean apply(byte[] key, int last) {
    merge.start();
    return takeEvents(key, last);
  }

  /** The same for a key whose stored row no other engine has written. */
  boolean apply(byte[] key, int last, BinaryRowData stored, byte[] version) {
    return merge.start(stored, version) && takeEvents(key, last);
  }

  /** Call it when the waiting events are cleared. */
  void forgetShapes() {
    positions.clear();
  }

  private boolean takeEvents(byte[] key, int last) {
    if (attempt.deletedUpTo(key).length > 0) {
      return false;
    }
    ChangeBuffer events = pending.events();
    for (int number : pending.upTo(last)) {
      int[] inEvent = positionsOf(pending.shape(number));
      if (inEvent == null
          || pending.sender(number) != null
          || !merge.add(events.row(number), events.version(number), inEvent)) {
        return false;
      }
    }
    BinaryRowData row = merge.finish();
    if (row != null) {
      output.add(key, merge.version(), row);
    }
    return true;
  }

  private int @Nullable [] positionsOf(Shape shape) {
    Optional<int[]> found = positions.get(shape);
    if (found == null) {
      found =
          Optional.ofNullable(
              shape.kind == Kind.VALUES
                  ? merge.positionsIn(shape.form, rows.carriedBy(shape.form, shape.lacking))
                  : null);
      positions.put(shape, found);
    }
    return found.orElse(null);
  }
}
