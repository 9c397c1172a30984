package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.StoredProgress;
import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.erasure.Bans;
import io.tidewater.sinks.internal.erasure.Secret;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.upkeep.ErasureTraces.Finding;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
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
    KeptTable published = main.published();
    if (StagedOperations.isStaged(published.refresh())) {
      // Its rows are not counted: most are those of the branch again.
      filesRewritten += new Compactor(published, scratch).run(planner(bans(published))).filesIn;
      dropRemovedEntries(published);
    }
    rows += rewrite(main);
    if (tombstones != null && !bans(tombstones).fieldIds().isEmpty()) {
      main.settleTombstones();
      rewrite(tombstones);
      dropRemovedEntries(tombstones);
      List<Snapshot> earlier = tombstones.refresh().snapshots();
      // From this commit on, no committer can name one of those but the one that it names.
      main.settleTombstones();
      long named = main.progress().tombstones().sequence();
      // A discard goes back to the tombstones of main, which it finds by the snapshots since.
      TableMetadata ofReaders = published.refresh();
      long ofMain =
          StagedOperations.isStaged(ofReaders)
              ? StoredProgress.read(main.table, ofReaders).tombstones().sequence()
              : 0;
      // A rollback must not find a snapshot whose tombstones are gone.
      expireHistory(main);
      expire(
          tombstones,
          Expiry.unreferenced(tombstones.refresh()).stream()
              .filter(snapshot -> earlier.contains(snapshot) && snapshot.sequenceNumber() != named)
              .filter(snapshot -> ofMain == 0 || snapshot.sequenceNumber() < ofMain)
              .toList());
    }
    // Even if no file had a subject: bounds that were cut short may be left of one that had.
    dropRemovedEntries(main);
    expireHistory(main);
    main.both().forEach(kept -> deleteStrays(kept, ban));
  }

  Erasure.Removed removed() {
    return new Erasure.Removed(
        rows, filesRewritten, snapshotsExpired, filesDeleted, pendingFilesDeleted);
  }

  /** Returns how many live rows went. */
  private long rewrite(KeptTable kept) {
    Bans bans = bans(kept);
    Function<Table, Compactor.Work> planner = planner(bans);
    Compactor.Tally tally = new Compactor(kept, scratch).run(planner);
    filesRewritten += tally.filesIn;
    kept.commit(
        (draft, unused) -> {
          if (planner.apply(draft.table()).groups().isEmpty()) {
            bans.markSwept(draft.table());
          }
        });
    return tally.sievedOut;
  }

  private static Function<Table, Compactor.Work> planner(Bans bans) {
    Map<String, Boolean> searched = new HashMap<>();
    return table -> {
      SubjectSearch search = new SubjectSearch(table, bans);
      return new Compactor.Work(
          new RewritePlanner(table)
              .plan(
                  StoredFile.in(table, Expressions.alwaysTrue()),
                  null,
                  file ->
                      searched.computeIfAbsent(
                          file.file().location(), unused -> search.isIn(file.file()))),
          new WithoutSubjects(bans));
    };
  }

  private record WithoutSubjects(Bans bans) implements Rewrite.Sieve {
    @Override
    public Predicate<Record> of(DataFile file, Schema columns) {
      return bans.inRecords(columns).negate();
    }

    @Override
    public long erasures() {
      return bans.generation();
    }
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
      filesDeleted += Expiry.expire(main, kept, snapshots);
      snapshotsExpired += snapshots.size();
    }
  }

  private void deleteStrays(KeptTable kept, Instant ban) {
    Bans bans = bans(kept);
    StoredProgress progress = main.progress();
    TableFolder folder = new TableFolder(kept);
    if (bans.fieldIds().isEmpty() || folder.obstacle() != null || !Expiry.isAllowed(kept.table)) {
      return;
    }
    ErasureTraces traces = new ErasureTraces(kept.at(folder.head), bans);
    Set<String> doomed = new HashSet<>();
    for (String location : traces.inMetadataFiles(folder)) {
      if (!location.equals(folder.head.metadataFileLocation())) {
        kept.table.io().deleteFile(location);
        filesDeleted++;
      }
    }
    for (FileInfo file : folder.strays()) {
      String location = file.location();
      boolean isOlder = file.createdAtMillis() < ban.toEpochMilli();
      // Only our own writers check, before they commit, that a file begun before the ban is still
      // there.
      boolean isOurs = FileNames.originOf(location) != null || FileNames.isCopy(location);
      Finding finding = traces.in(location);
      // A newer manifest may belong to a commit that is under way.
      if ((finding == Finding.TAINTED && (isOlder || !location.endsWith(".avro")))
          || (finding == Finding.UNREADABLE && isOurs && isOlder)) {
        doomed.add(location);
      }
    }
    // Decoding took time, in which a file may have been committed.
    for (FileInfo file : doomed.isEmpty() ? List.<FileInfo>of() : new TableFolder(kept).strays()) {
      if (doomed.contains(file.location())) {
        kept.table.io().deleteFile(file.location());
        filesDeleted++;
        pendingFilesDeleted += FileNames.mayBeCommitted(file.location(), progress) ? 1 : 0;
      }
    }
  }

  private Bans bans(KeptTable kept) {
    return Bans.of(kept.name, kept.refresh().properties(), secret);
  }
}
