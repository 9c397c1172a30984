package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.ErasedChanges;
import io.tidewater.sinks.internal.erasure.ErasedVersions;
import io.tidewater.sinks.internal.erasure.ErasureCounts;
import io.tidewater.sinks.internal.erasure.ErasureFilter;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.StoredProgress;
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
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One pass that removes a table's banned subjects from its files, its history and its folder. */
final class ErasureSweep {
  private final MaintainedTable main;
  private final Function<MaintainedTable, BannedSubjects> bansOf;
  private final @Nullable SinkLayout layout;
  private final Path scratch;
  private long rows;
  private long mentions;
  private long filesRewritten;
  private long snapshotsExpired;
  private long filesDeleted;
  private long pendingFilesDeleted;

  /** The layout is that of the table's sink, if it is known. */
  ErasureSweep(
      MaintainedTable main,
      Function<MaintainedTable, BannedSubjects> bansOf,
      @Nullable SinkLayout layout,
      Path scratch) {
    this.main = main;
    this.bansOf = bansOf;
    this.layout = layout;
    this.scratch = scratch;
  }

  void run(Instant ban) {
    MaintainedTable tombstones = main.tombstones;
    MaintainedTable published = main.published();
    if (StagedOperations.isStaged(published.refresh())) {
      // Its rows are not counted: most are those of the branch again.
      filesRewritten +=
          new Compactor(published, scratch).run(planner(bans(published), new HashMap<>())).filesIn;
      ManifestRewriter.dropRemovedEntries(published);
    }
    Map<String, Boolean> searched = keepOlderVersionsOut();
    if (searched.containsValue(true)) {
      tellViews();
    }
    rewrite(main, searched);
    // Even if no file had a subject: bounds that were cut short may be left of one that had.
    ManifestRewriter.dropRemovedEntries(main);
    List<Snapshot> ofTombstones = List.of();
    if (tombstones != null && !bans(tombstones).fieldIds().isEmpty()) {
      main.settleTombstones();
      rewrite(tombstones, new HashMap<>());
      ManifestRewriter.dropRemovedEntries(tombstones);
      List<Snapshot> earlier = holdingSubjects(tombstones, snapshot -> false);
      // From this commit on, no committer can name one of those but the one that it names.
      main.settleTombstones();
      long named = main.progress().tombstones().sequence();
      // A discard goes back to the tombstones of main, which it finds by the snapshots since.
      TableMetadata ofReaders = published.refresh();
      long ofMain =
          StagedOperations.isStaged(ofReaders)
              ? StoredProgress.read(main.table, ofReaders).tombstones().sequence()
              : 0;
      ofTombstones =
          earlier.stream()
              .filter(snapshot -> snapshot.sequenceNumber() != named)
              .filter(snapshot -> ofMain == 0 || snapshot.sequenceNumber() < ofMain)
              .toList();
    }
    // A rollback must not find a snapshot whose tombstones are gone.
    Set<Long> gone =
        ofTombstones.stream().map(Snapshot::sequenceNumber).collect(Collectors.toSet());
    List<Snapshot> tainted =
        holdingSubjects(main, each -> gone.contains(StoredProgress.tombstoneSequenceIn(each)));
    if (!tainted.isEmpty() && SnapshotExpiry.isAllowed(main.table)) {
      tellViews();
    }
    expire(main, tainted);
    if (tombstones != null) {
      expire(tombstones, ofTombstones);
    }
    main.both().forEach(kept -> deleteStrays(kept, ban));
  }

  Erasure.Removed removed() {
    return new Erasure.Removed(
        rows, mentions, filesRewritten, snapshotsExpired, filesDeleted, pendingFilesDeleted);
  }

  /**
   * Counts the subjects' live rows, and commits a tombstone for each before it goes. Returns
   * whether each file holds a subject.
   */
  private Map<String, Boolean> keepOlderVersionsOut() {
    MaintainedTable tombstones = main.tombstones;
    BannedSubjects bans = bans(main);
    Table table = main.at(main.refresh());
    SubjectSearch search = new SubjectSearch(table, bans);
    ErasedVersions versions =
        tombstones == null ? null : new ErasedVersions(table, tombstones.table, bans);
    Map<String, Boolean> searched = new HashMap<>();
    for (StoredFile file : StoredFile.in(table, Expressions.alwaysTrue())) {
      SubjectSearch.Places places = search.placesIn(file.file());
      searched.put(file.file().location(), !places.isEmpty());
      RoaringBitmap own = file.live(table, places.own());
      rows += own.getLongCardinality();
      mentions += file.live(table, places.mentions()).getLongCardinality();
      if (versions != null) {
        versions.add(file.file(), own);
      }
    }
    List<DataFile> written = versions == null ? List.of() : versions.finish();
    if (!written.isEmpty()) {
      main.addTombstones(written);
    }
    return searched;
  }

  private void rewrite(MaintainedTable kept, Map<String, Boolean> searched) {
    BannedSubjects bans = bans(kept);
    Function<Table, Compactor.Work> planner = planner(bans, searched);
    Compactor.Tally tally = new Compactor(kept, scratch).run(planner);
    filesRewritten += tally.filesIn;
    kept.commit(
        (draft, unused) -> {
          // Views read main, and not the staging branch.
          if (planner.apply(draft.table()).groups().isEmpty()
              && (!StagedOperations.isStaged(draft.realBase())
                  || planner.apply(kept.published().at(draft.realBase())).groups().isEmpty())) {
            bans.markSwept(draft.table());
          }
        });
  }

  /** A subject that was banned before is there again, so views may have read it since. */
  private void tellViews() {
    main.commit((draft, unused) -> ErasureCounts.markEffective(draft.table()));
  }

  private Function<Table, Compactor.Work> planner(
      BannedSubjects bans, Map<String, Boolean> searched) {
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
          new WithoutSubjects(
              new ErasureFilter(bans, layout == null ? null : ErasedChanges.of(table, layout))));
    };
  }

  private record WithoutSubjects(ErasureFilter screen) implements FileRewrite.Sieve {
    @Override
    public Predicate<Record> of(DataFile file, Schema columns) {
      return screen.ofRecords(columns);
    }

    @Override
    public long erasures() {
      return screen.bans().generation();
    }
  }

  /** The snapshots that hold a subject or pass the test, but for those of branches and tags. */
  private List<Snapshot> holdingSubjects(MaintainedTable kept, Predicate<Snapshot> others) {
    BannedSubjects bans = bans(kept);
    TableMetadata head = kept.refresh();
    return SnapshotExpiry.unreferenced(head).stream()
        .filter(others.or(new TaintedSnapshots(kept.at(head), bans)::holdsSubject))
        .toList();
  }

  private void expire(MaintainedTable kept, List<Snapshot> snapshots) {
    if (SnapshotExpiry.isAllowed(kept.table)) {
      filesDeleted += SnapshotExpiry.expire(main, kept, snapshots);
      snapshotsExpired += snapshots.size();
    }
  }

  private void deleteStrays(MaintainedTable kept, Instant ban) {
    BannedSubjects bans = bans(kept);
    StoredProgress progress = main.progress();
    TableFolder folder = new TableFolder(kept);
    if (bans.fieldIds().isEmpty()
        || folder.obstacle() != null
        || !SnapshotExpiry.isAllowed(kept.table)) {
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
        pendingFilesDeleted += FileNames.mayBeCommitted(file.location(), progress::of) ? 1 : 0;
      }
    }
  }

  private BannedSubjects bans(MaintainedTable kept) {
    return bansOf.apply(kept);
  }
}
