package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;

/** The work of a {@link ViewPurge} on files and snapshots. */
final class PurgeSweep {
  private static final int MAX_PASSES = 4;

  private final MaintainedTable view;
  private final Path scratch;
  private long filesRewritten;
  private long snapshotsExpired;
  private long filesDeleted;

  PurgeSweep(MaintainedTable view, Path scratch) {
    this.view = view;
    this.scratch = scratch;
  }

  /**
   * Leaves the current snapshot with nothing of the rows that were deleted up to this sequence
   * number, and says whether that has succeeded.
   */
  boolean rewrite(long sequence) {
    // Files that lose their first row from now on lose no subject, so the set is not made again.
    Set<String> riddled =
        locations(
            view.at(view.refresh()),
            file ->
                !file.task().deletes().isEmpty() && LiveFiles.sequence(file.file()) <= sequence);
    Predicate<StoredFile> must = file -> riddled.contains(file.file().location());
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      rewrite(view, must, FileRewrite.Sieve.ALL);
      if (locations(view.at(view.refresh()), must).isEmpty() && dropTombstones()) {
        ManifestRewriter.dropRemovedEntries(view);
        return true;
      }
    }
    return false;
  }

  /** Expires the snapshots before this sequence number, and says what keeps any of them. */
  List<String> expire(long sequence) {
    for (MaintainedTable kept : view.both()) {
      if (!SnapshotExpiry.isAllowed(kept.table)) {
        return List.of(kept.name + ": old snapshots may hold a subject, and gc.enabled is false");
      }
    }
    List<String> traces = new ArrayList<>(expireBefore(view, sequence));
    MaintainedTable tombstones = view.tombstones;
    if (tombstones != null && traces.isEmpty()) {
      long oldestNamed =
          view.refresh().snapshots().stream()
              .mapToLong(StoredProgress::tombstoneSequenceIn)
              .filter(named -> named > 0)
              .min()
              .orElse(0);
      traces.addAll(expireBefore(tombstones, oldestNamed));
    }
    return traces;
  }

  /**
   * Deletes the files that no snapshot has or will have, and says what keeps any of them.
   *
   * @param fence makes a commit after which none that was being prepared can land, or says that
   *     another has taken over
   */
  List<String> deleteStrays(long sequence, BooleanSupplier fence) {
    List<PurgedStrays> found =
        view.both().stream().map(kept -> new PurgedStrays(view, kept, sequence)).toList();
    if (found.stream().anyMatch(PurgedStrays::hasAny) && !fence.getAsBoolean()) {
      return List.of();
    }
    List<String> traces = new ArrayList<>();
    found.forEach(strays -> filesDeleted += strays.delete(traces));
    return traces;
  }

  Erasure.Removed removed() {
    return new Erasure.Removed(0, 0, filesRewritten, snapshotsExpired, filesDeleted, 0);
  }

  /**
   * A tombstone has a plain digest of a key, against which a guess can be tested. None is needed,
   * since a view's versions only rise.
   */
  private boolean dropTombstones() {
    MaintainedTable tombstones = view.tombstones;
    if (tombstones == null) {
      return true;
    }
    view.settleTombstones();
    Set<String> earlier = locations(tombstones.at(tombstones.refresh()), file -> true);
    Predicate<StoredFile> must =
        file ->
            earlier.contains(file.file().location()) || FileNames.isCopy(file.file().location());
    rewrite(tombstones, must, (file, columns) -> record -> false);
    ManifestRewriter.dropRemovedEntries(tombstones);
    // Until the view names this work, a committer may undo it with tombstones that are not in
    // force.
    view.settleTombstones();
    Table named = tombstones.at(tombstones.refresh());
    return locations(named, must).isEmpty()
        && ManifestRewriter.all(named).stream().noneMatch(ManifestFile::hasDeletedFiles);
  }

  private void rewrite(MaintainedTable kept, Predicate<StoredFile> must, FileRewrite.Sieve sieve) {
    filesRewritten +=
        new Compactor(kept, scratch)
            .run(
                table ->
                    new Compactor.Work(
                        new RewritePlanner(table)
                            .plan(StoredFile.in(table, Expressions.alwaysTrue()), null, must),
                        sieve))
            .filesIn;
  }

  /** A snapshot that is off main's line may be newer and still have old files. */
  private List<String> expireBefore(MaintainedTable kept, long sequence) {
    TableMetadata head = kept.refresh();
    Set<Long> clean = new HashSet<>();
    for (Snapshot ancestor : SnapshotMark.ancestry(head)) {
      if (ancestor.sequenceNumber() >= sequence) {
        clean.add(ancestor.snapshotId());
      }
    }
    List<Snapshot> old =
        SnapshotExpiry.unreferenced(head).stream()
            .filter(snapshot -> !clean.contains(snapshot.snapshotId()))
            .toList();
    filesDeleted += SnapshotExpiry.expire(view, kept, old);
    snapshotsExpired += old.size();
    return head.refs().entrySet().stream()
        .filter(ref -> !clean.contains(ref.getValue().snapshotId()))
        .map(
            ref ->
                "%s: %s %s is from before the erasure, and may hold a subject"
                    .formatted(kept.name, ref.getValue().isTag() ? "tag" : "branch", ref.getKey()))
        .sorted()
        .toList();
  }

  private static Set<String> locations(Table table, Predicate<StoredFile> test) {
    return StoredFile.in(table, Expressions.alwaysTrue()).stream()
        .filter(test)
        .map(file -> file.file().location())
        .collect(Collectors.toSet());
  }
}
