package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.StoredProgress;
import io.tidewater.sinks.internal.erasure.Bans;
import io.tidewater.sinks.internal.erasure.Secret;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.upkeep.ErasureTraces.Finding;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileInfo;

/** One pass that removes a table's banned subjects from its files, its history and its folder. */
final class ErasureSweep {
  private final KeptTable main;
  private final Secret secret;
  private final Path scratch;
  private long rows;
  private long filesRewritten;
  private long snapshotsExpired;
  private long filesDeleted;
  private long pendingFilesDeleted;

  ErasureSweep(KeptTable main, Secret secret, Path scratch) {
    this.main = main;
    this.secret = secret;
    this.scratch = scratch;
  }

  void run(Instant ban) {
    KeptTable tombstones = main.tombstones;
    rows += rewrite(main);
    if (tombstones != null && !bans(tombstones).fieldIds().isEmpty() && isInHistory(tombstones)) {
      main.settleTombstones();
      rewrite(tombstones);
      dropRemovedEntries(tombstones);
      List<Snapshot> earlier = tombstones.refresh().snapshots();
      // From this commit on, no committer can name one of those but the one that it names.
      main.settleTombstones();
      long named = StoredProgress.read(main.refresh()).tombstones().sequence();
      // A rollback must not find a snapshot whose tombstones are gone.
      expireHistory(main);
      expire(
          tombstones,
          Expiry.unreferenced(tombstones.refresh()).stream()
              .filter(snapshot -> earlier.contains(snapshot) && snapshot.sequenceNumber() != named)
              .toList());
    }
    if (filesRewritten > 0 || isInHistory(main)) {
      dropRemovedEntries(main);
      expireHistory(main);
    }
    main.both().forEach(kept -> deleteStrays(kept, ban));
  }

  Erasure.Removed removed() {
    return new Erasure.Removed(
        rows, filesRewritten, snapshotsExpired, filesDeleted, pendingFilesDeleted);
  }

  /** Returns how many live rows went. */
  private long rewrite(KeptTable kept) {
    Bans bans = bans(kept);
    Map<String, Boolean> searched = new HashMap<>();
    Compactor.Tally tally =
        new Compactor(kept, scratch)
            .run(
                table -> {
                  SubjectSearch search = new SubjectSearch(table, bans);
                  return new Compactor.Work(
                      new RewritePlanner(table)
                          .plan(
                              StoredFile.in(table, Expressions.alwaysTrue()),
                              null,
                              file ->
                                  searched.computeIfAbsent(
                                      file.file().location(), unused -> search.isIn(file.file()))),
                      (file, columns) -> bans.inRecords(columns).negate());
                });
    filesRewritten += tally.filesIn;
    return tally.sievedOut;
  }

  private boolean isInHistory(KeptTable kept) {
    TableFolder folder = new TableFolder(kept);
    return !new ErasureTraces(kept.at(folder.head), bans(kept)).inSnapshots(folder).isEmpty();
  }

  /** A manifest goes on listing a file that was removed, with its bounds and its partition. */
  private static void dropRemovedEntries(KeptTable kept) {
    Manifests.rewrite(
        kept,
        table -> Manifests.all(table).stream().filter(ManifestFile::hasDeletedFiles).toList());
  }

  private void expireHistory(KeptTable kept) {
    expire(kept, Expiry.unreferenced(kept.refresh()));
  }

  private void expire(KeptTable kept, List<Snapshot> snapshots) {
    if (Expiry.isAllowed(kept.table)) {
      filesDeleted += Expiry.expire(kept, snapshots);
      snapshotsExpired += snapshots.size();
    }
  }

  private void deleteStrays(KeptTable kept, Instant ban) {
    Bans bans = bans(kept);
    StoredProgress progress = StoredProgress.read(main.refresh());
    TableFolder folder = new TableFolder(kept);
    if (bans.fieldIds().isEmpty() || folder.obstacle() != null || !Expiry.isAllowed(kept.table)) {
      return;
    }
    ErasureTraces traces = new ErasureTraces(kept.at(folder.head), bans);
    for (FileInfo file : folder.strays()) {
      String location = file.location();
      Finding finding = traces.in(location);
      // Only our own writers check, before they commit, that a file begun before the ban is still
      // there.
      boolean isOurs = FileNames.originOf(location) != null || FileNames.isCopy(location);
      if (finding == Finding.TAINTED
          || (finding == Finding.UNREADABLE
              && isOurs
              && file.createdAtMillis() < ban.toEpochMilli())) {
        kept.table.io().deleteFile(location);
        filesDeleted++;
        pendingFilesDeleted += FileNames.mayBeCommitted(location, progress) ? 1 : 0;
      }
    }
  }

  private Bans bans(KeptTable kept) {
    return Bans.of(kept.name, kept.refresh().properties(), secret);
  }
}
