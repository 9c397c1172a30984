package io.tidewater.jobs.rollback;

import io.tidewater.jobs.progress.SnapshotLineage;
import io.tidewater.sinks.TableConflictException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** How the user names the snapshot to go back to: the current one, or one of its ancestors. */
public sealed interface RollbackTarget {
  /** How many of the newest snapshots a refusal lists. */
  int LISTED = 5;

  /** The snapshot of this id. */
  record ById(long id) implements RollbackTarget {
    @Override
    public boolean admits(Snapshot snapshot) {
      return snapshot.snapshotId() == id;
    }

    @Override
    public Instant timeAt(Snapshot found) {
      return SnapshotLineage.timeOf(found);
    }

    @Override
    public String lackIn(Table table) {
      return table.snapshot(id) == null
          ? "has no snapshot %s: it has expired, or never existed.".formatted(id)
          : "does not descend from snapshot %s, which was rolled back, is on another branch, or is from before an erasure."
              .formatted(id);
    }
  }

  /** The newest snapshot that was committed at or before the instant. */
  record ByTime(Instant instant) implements RollbackTarget {
    @Override
    public boolean admits(Snapshot snapshot) {
      return !SnapshotLineage.timeOf(snapshot).isAfter(instant);
    }

    @Override
    public Instant timeAt(Snapshot found) {
      return instant;
    }

    @Override
    public String lackIn(Table table) {
      return "has no snapshot from " + instant + " or before.";
    }
  }

  boolean admits(Snapshot snapshot);

  /** The time that a table beside this one goes back to. */
  Instant timeAt(Snapshot found);

  /** Why the table has no such snapshot, as the rest of a sentence about it. */
  String lackIn(Table table);

  /** Throws a {@link TableConflictException} if there is no such snapshot, or no table. */
  default Snapshot in(String name, @Nullable Table table) {
    if (table == null || table.currentSnapshot() == null) {
      throw new TableConflictException(
          "Table %s has no snapshot yet, so there is nothing to roll back.".formatted(name));
    }
    List<Snapshot> all = new SnapshotLineage(table).snapshots();
    Snapshot found = all.stream().filter(this::admits).reduce((older, newer) -> newer).orElse(null);
    if (found != null) {
      return found;
    }
    String listed =
        Stream.concat(all.stream().limit(1), all.stream().skip(Math.max(1, all.size() - LISTED)))
            .map(
                snapshot ->
                    "\n  " + snapshot.snapshotId() + "  " + SnapshotLineage.timeOf(snapshot))
            .collect(Collectors.joining());
    throw new TableConflictException(
        "Table %s %s Of the %s that it can go back to, the oldest and the newest are:%s"
            .formatted(name, lackIn(table), all.size(), listed));
  }
}
