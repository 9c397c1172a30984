package io.tidewater.sinks.internal.lineage;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A walk back through the ancestors of a table's current snapshot. Where they have expired, it goes
 * on in the earlier metadata files that the table lists, which expiry and orphan removal spare.
 *
 * <p>A snapshot without a parent id need not be the first: PyIceberg and Nessie drop the id along
 * with the parent.
 *
 * @param last the oldest snapshot that the walk reached
 */
public record AncestorWalk(Snapshot last, End end) {
  private static final SnapshotLookupCache<AncestorWalk> WALKED = new SnapshotLookupCache<>();

  /** Why the walk ended. */
  public enum End {
    /** The last snapshot is the one that was sought. */
    FOUND,
    /** The last snapshot never had a parent. */
    ROOT,
    /** Nothing tells what came before the last snapshot. */
    LOST
  }

  /** Walks the snapshots that have not expired. The table must have a current one. */
  public static AncestorWalk within(TableMetadata head, Predicate<Snapshot> goal) {
    return from(head.currentSnapshot(), head, goal);
  }

  /**
   * Walks the expired ones too.
   *
   * @param goal a record, since equal goals share their answer
   */
  public static AncestorWalk follow(FileIO io, TableMetadata head, Predicate<Snapshot> goal) {
    AncestorWalk kept = within(head, goal);
    return kept.end != End.LOST
        ? kept
        : WALKED.get(
            List.of(head.uuid(), kept.last.snapshotId(), goal),
            () -> kept.throughEarlierFiles(io, head, goal));
  }

  /** The locations of a table's earlier metadata files, newest first. */
  public static List<String> earlierFiles(TableMetadata head) {
    List<TableMetadata.MetadataLogEntry> log = head.previousFiles();
    return IntStream.range(0, log.size())
        .mapToObj(age -> log.get(log.size() - 1 - age).file())
        .toList();
  }

  public static Optional<TableMetadata> read(FileIO io, String location) {
    try {
      return Optional.of(TableMetadataParser.read(io, location));
    } catch (NotFoundException deleted) {
      return Optional.empty();
    }
  }

  private AncestorWalk throughEarlierFiles(
      FileIO io, TableMetadata head, Predicate<Snapshot> goal) {
    AncestorWalk trail = this;
    TableMetadata newer = head;
    for (String location : earlierFiles(head)) {
      TableMetadata version = read(io, location).orElse(null);
      if (version != null) {
        trail = trail.in(version, newer, goal);
        if (trail.end != End.LOST || version.lastSequenceNumber() < trail.last.sequenceNumber()) {
          break;
        }
      }
      newer = version;
    }
    return trail;
  }

  /** Goes on in one version of the table, given the next version if that could be read. */
  private AncestorWalk in(
      TableMetadata version, @Nullable TableMetadata newer, Predicate<Snapshot> goal) {
    Snapshot same = version.snapshot(last.snapshotId());
    if (same != null || last.parentId() != null) {
      return from(last.parentId() == null && same != null ? same : last, version, goal);
    }
    if (newer == null || newer.snapshot(last.snapshotId()) == null) {
      return this;
    }
    // The next version added the snapshot, and gave it no parent even then.
    Snapshot before = version.currentSnapshot();
    if (before == null) {
      return new AncestorWalk(last, End.ROOT);
    }
    if (last.sequenceNumber() != version.nextSequenceNumber()) {
      return this;
    }
    // Only a parent that is gone loses its id, as at once in a catalog that keeps one snapshot.
    return newer.snapshot(before.snapshotId()) != null
        ? new AncestorWalk(last, End.ROOT)
        : from(before, version, goal);
  }

  private static AncestorWalk from(
      Snapshot start, TableMetadata version, Predicate<Snapshot> goal) {
    Snapshot snapshot = start;
    while (!goal.test(snapshot)) {
      Long parentId = snapshot.parentId();
      Snapshot parent = parentId == null ? null : version.snapshot(parentId);
      if (parent == null) {
        boolean isFirst = parentId == null && snapshot.sequenceNumber() <= 1;
        return new AncestorWalk(snapshot, isFirst ? End.ROOT : End.LOST);
      }
      snapshot = parent;
    }
    return new AncestorWalk(snapshot, End.FOUND);
  }
}
