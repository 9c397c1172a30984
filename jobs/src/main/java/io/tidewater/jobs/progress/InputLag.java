package io.tidewater.jobs.progress;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * How far a view is behind one of its inputs. Compactions do not count, as they change no row.
 *
 * @param snapshots those that it has not read
 * @param since when the oldest of them was committed; empty if there is none
 */
public record InputLag(String table, int snapshots, Optional<Instant> since) {
  /** The snapshot that the view has reached is null if the input had none. */
  public static InputLag of(String name, Table input, @Nullable Long reached) {
    List<Snapshot> newer = new ArrayList<>();
    boolean isAncestor = reached == null;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(input)) {
      if (reached != null && snapshot.snapshotId() == reached) {
        isAncestor = true;
        break;
      }
      newer.add(snapshot);
    }
    if (!isAncestor && reached != null && input.snapshot(reached) != null) {
      // It was rolled back, which is one change.
      List<HistoryEntry> history = input.history();
      return new InputLag(
          name,
          1,
          Optional.of(
              history.isEmpty()
                  ? Instant.now()
                  : Instant.ofEpochMilli(history.get(history.size() - 1).timestampMillis())));
    }
    if (isAncestor) {
      newer.removeIf(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()));
    }
    return new InputLag(
        name,
        newer.size(),
        newer.stream().map(SnapshotLineage::timeOf).min(Comparator.naturalOrder()));
  }
}
