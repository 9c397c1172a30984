package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.MetadataLimit;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Expires snapshots with Iceberg's own code, without losing progress or tombstones that a rollback
 * needs.
 */
final class SnapshotExpiry {
  /**
   * Finding the files to delete reads every snapshot's manifests, so beside a stream it waits for
   * this share.
   */
  private static final int STEADY_DIVISOR = 20;

  private SnapshotExpiry() {}

  static boolean isAllowed(Table table) {
    return PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** The snapshots that the table's own retention, or its limit on size, lets go. */
  static List<Snapshot> due(MaintainedTable kept, Effort effort) {
    TableMetadata head = kept.refresh();
    if (head.currentSnapshot() == null || !isAllowed(kept.table)) {
      return List.of();
    }
    List<Snapshot> old = kept.at(head).expireSnapshots().apply();
    List<Snapshot> excess = MetadataLimit.excess(head);
    return excess.isEmpty()
        ? enough(old, head, effort)
        : Stream.concat(old.stream(), excess.stream()).distinct().toList();
  }

  /** The snapshots of the tombstone table from before the oldest that the main table names. */
  static List<Snapshot> dueTombstones(
      MaintainedTable main, MaintainedTable tombstones, Effort effort) {
    TableMetadata head = tombstones.refresh();
    TableMetadata ofMain = main.refresh();
    if (beginsWithOthers(ofMain)) {
      return List.of();
    }
    long oldestNamed =
        LongStream.concat(
                ofMain.snapshots().stream().mapToLong(StoredProgress::tombstoneSequenceIn),
                LongStream.of(StoredProgress.read(main.table, ofMain).tombstones().sequence()))
            .filter(sequence -> sequence > 0)
            .min()
            .orElse(0);
    return isAllowed(tombstones.table)
        ? enough(
            unreferenced(head).stream()
                .filter(snapshot -> snapshot.sequenceNumber() < oldestNamed)
                .toList(),
            head,
            effort)
        : List.of();
  }

  /**
   * Whether the oldest snapshots are another engine's, before a job's. They name no tombstones, and
   * a rollback to them needs older ones than any snapshot does name.
   */
  private static boolean beginsWithOthers(TableMetadata table) {
    boolean hasProgress = false;
    boolean isOthers = false;
    for (Snapshot ancestor : SnapshotMark.ancestry(table)) {
      isOthers = !StoredProgress.isIn(ancestor);
      hasProgress |= !isOthers;
    }
    return hasProgress && isOthers;
  }

  /** All snapshots but those of branches and tags. */
  static List<Snapshot> unreferenced(TableMetadata table) {
    Set<Long> held =
        table.refs().values().stream().map(SnapshotRef::snapshotId).collect(Collectors.toSet());
    return table.snapshots().stream()
        .filter(snapshot -> !held.contains(snapshot.snapshotId()))
        .toList();
  }

  /**
   * Expires these, and deletes the files that no other snapshot has. Returns how many files those
   * were.
   */
  static long expire(MaintainedTable main, MaintainedTable kept, List<Snapshot> snapshots) {
    if (snapshots.isEmpty()) {
      return 0;
    }
    Set<String> pending =
        kept.equals(main) ? Set.of() : pendingFiles(main.progress(), kept, snapshots);
    Set<Long> ids = snapshots.stream().map(Snapshot::snapshotId).collect(Collectors.toSet());
    List<TableMetadata> tried = new ArrayList<>();
    kept.commit(
        (draft, scratch) -> {
          tried.add(draft.current());
          // After a rollback by another engine, the properties would otherwise be all that is left,
          // and wrong. One may come at any moment, so they change in the same commit.
          draft.copyProgress();
          draft.rememberRollbacks();
          removal(draft.table(), draft.current(), ids)
              .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
              .commit();
        });
    // Finding the files takes too long to do within a commit, so it is done on a copy afterwards.
    TableMetadata before = tried.get(tried.size() - 1);
    Set<String> unused = ConcurrentHashMap.newKeySet();
    removal(kept.at(before), before, ids).deleteWith(unused::add).commit();
    unused.removeAll(pending);
    return FileDeleter.attempt(kept.table.io(), unused);
  }

  /**
   * Given ids, Iceberg goes by what is reachable. A file of deletion vectors outlives its first
   * removal.
   */
  private static ExpireSnapshots removal(Table table, TableMetadata metadata, Set<Long> ids) {
    ExpireSnapshots update = table.expireSnapshots().expireOlderThan(0);
    unreferenced(metadata).stream()
        .map(Snapshot::snapshotId)
        .filter(ids::contains)
        .forEach(update::expireSnapshotId);
    return update;
  }

  /**
   * Tombstones come ahead of their batch. If it is not in yet, a checkpoint still needs their
   * files.
   */
  private static Set<String> pendingFiles(
      StoredProgress progress, MaintainedTable tombstones, List<Snapshot> snapshots) {
    Set<String> pending = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      String batch = snapshot.summary().getOrDefault(Tombstones.BATCH, "");
      if (batch.matches("\\w*-\\d{1,18}")) {
        long number = Long.parseLong(batch.substring(batch.indexOf('-') + 1));
        for (DataFile file :
            SnapshotChanges.builderFor(tombstones.table)
                .snapshot(snapshot)
                .build()
                .addedDataFiles()) {
          String job = FileNames.jobOf(file.location());
          if (job != null && number > progress.of(job).batch().number()) {
            pending.add(file.location());
          }
        }
      }
    }
    return pending;
  }

  private static List<Snapshot> enough(List<Snapshot> due, TableMetadata table, Effort effort) {
    return effort == Effort.THOROUGH || due.size() >= table.snapshots().size() / STEADY_DIVISOR
        ? due
        : List.of();
  }
}
