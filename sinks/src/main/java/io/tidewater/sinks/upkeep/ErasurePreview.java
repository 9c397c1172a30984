package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;

/** Searches a table and its tombstones for subjects that are not banned, and changes nothing. */
final class ErasurePreview {
  private final Set<String> hashes;
  private final ErasureSecret secret;
  private final Set<String> found = new HashSet<>();
  private long rows;
  private long mentions;
  private long files;
  private long snapshots;

  ErasurePreview(List<String> hashes, ErasureSecret secret) {
    this.hashes = Set.copyOf(hashes);
    this.secret = secret;
  }

  /** Takes the field id of the column in the main table, and in the tombstones if they have it. */
  Erasure.Preview of(MaintainedTable main, Map<MaintainedTable, Integer> fieldIds) {
    Set<Long> tombstonesThatGo = new HashSet<>();
    Set<String> heldBy = new HashSet<>();
    // The tombstones come first, since a snapshot that names theirs goes with them.
    for (int i = main.both().size() - 1; i >= 0; i--) {
      MaintainedTable kept = main.both().get(i);
      Integer fieldId = fieldIds.get(kept);
      TableMetadata head = kept.refresh();
      if (fieldId == null || head.currentSnapshot() == null) {
        continue;
      }
      Table table = kept.at(head);
      BannedSubjects bans = BannedSubjects.proposed(table, fieldId, this::isNoted, secret);
      countLive(table, bans, kept.equals(main));
      Predicate<Snapshot> holds = new TaintedSnapshots(table, bans)::holdsSubject;
      for (Snapshot snapshot : head.snapshots()) {
        boolean namesOneThatGoes =
            kept.equals(main)
                && tombstonesThatGo.contains(StoredProgress.tombstoneSequenceIn(snapshot));
        if (holds.test(snapshot) || namesOneThatGoes) {
          snapshots++;
          if (!kept.equals(main)) {
            tombstonesThatGo.add(snapshot.sequenceNumber());
          }
          heldBy.addAll(refsTo(snapshot, head));
        }
      }
    }
    return new Erasure.Preview(
        rows, mentions, files, snapshots, Set.copyOf(found), heldBy.stream().sorted().toList());
  }

  private void countLive(Table table, BannedSubjects bans, boolean hasRows) {
    SubjectSearch search = new SubjectSearch(table, bans);
    for (StoredFile file : StoredFile.in(table, Expressions.alwaysTrue())) {
      SubjectSearch.Places places = search.placesIn(file.file());
      if (!places.isEmpty()) {
        files++;
        rows += hasRows ? file.live(table, places.own()).getLongCardinality() : 0;
        mentions += file.live(table, places.mentions()).getLongCardinality();
      }
    }
  }

  /** An erasure moves only main and the staging branch. */
  private static List<String> refsTo(Snapshot snapshot, TableMetadata table) {
    return table.refs().entrySet().stream()
        .filter(ref -> ref.getValue().snapshotId() == snapshot.snapshotId())
        .map(Map.Entry::getKey)
        .filter(name -> !name.equals(SnapshotRef.MAIN_BRANCH) && !name.startsWith("tidewater_"))
        .toList();
  }

  private boolean isNoted(String hash) {
    boolean isSubject = hashes.contains(hash);
    if (isSubject) {
      found.add(hash);
    }
    return isSubject;
  }
}
