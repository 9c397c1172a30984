package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * The files in the folder of a view, or of its tombstones, that no snapshot has and that may hold a
 * subject: those of dead writers, failed commits and failed deletes.
 */
final class PurgedStrays {
  private final MaintainedTable kept;
  private final boolean isTombstones;
  private final Set<String> doomed = new HashSet<>();
  private final List<String> oldMetadata = new ArrayList<>();
  private final @Nullable String obstacle;

  /** Lists them. The sequence number is that of the view's oldest snapshot that is clean. */
  PurgedStrays(MaintainedTable view, MaintainedTable kept, long sequence) {
    // Read first: what this leaves uncommitted, the folder's later look at the table still finds.
    StoredProgress progress = view.progress();
    TableFolder folder = new TableFolder(kept);
    this.kept = kept;
    this.isTombstones = !kept.equals(view);
    this.obstacle = folder.obstacle();
    if (obstacle != null) {
      return;
    }
    List<String> strays = folder.strays().stream().map(FileInfo::location).toList();
    for (String location : strays) {
      if (FileNames.originOf(location) != null
          ? !FileNames.mayBeCommitted(location, progress::of, Duration.ZERO)
          : FileNames.isCopy(location) || isManifest(location)) {
        doomed.add(location);
      }
    }
    if (folder.head.specs().stream().anyMatch(PartitionSpec::isPartitioned)) {
      Stream.concat(
              folder.head.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file),
              strays.stream().filter(location -> location.contains(".metadata.json")))
          .filter(location -> namesPartitions(location, sequence))
          .forEach(oldMetadata::add);
    }
  }

  /** Another engine may be about to commit its files, so they are only named. */
  static List<String> foreignIn(MaintainedTable kept) {
    return new TableFolder(kept)
        .strays().stream()
            .map(FileInfo::location)
            .filter(location -> FileNames.originOf(location) == null && !FileNames.isCopy(location))
            .filter(location -> !isManifest(location))
            .map(FileNames::nameOf)
            .filter(name -> name.matches(".*(?<!-deletes)\\.(parquet|orc|avro)"))
            .map(
                name ->
                    "%s: the stray file %s is another engine's, and may hold a subject"
                        .formatted(kept.name, name))
            .toList();
  }

  boolean hasAny() {
    return !doomed.isEmpty();
  }

  /** For after a fence on the view. Returns how many it deleted, and adds what may be left. */
  long delete(List<String> traces) {
    if (obstacle != null) {
      traces.add(
          "%s: files that it does not know may be left, because %s".formatted(kept.name, obstacle));
      return 0;
    }
    List<String> locations = new ArrayList<>(oldMetadata);
    if (hasAny()) {
      if (isTombstones) {
        kept.commit((draft, unused) -> draft.table().newAppend().commit());
      }
      new TableFolder(kept)
          .strays().stream()
              .map(FileInfo::location)
              .filter(doomed::contains)
              .forEach(locations::add);
    }
    long deleted = FileDeleter.attempt(kept.table.io(), locations);
    if (deleted < locations.size()) {
      traces.add(
          "%s: %d files that may hold a subject could not be deleted"
              .formatted(kept.name, locations.size() - deleted));
    }
    return deleted;
  }

  private static boolean isManifest(String location) {
    return location.endsWith("/metadata/" + FileNames.nameOf(location))
        && location.endsWith(".avro");
  }

  /** With {@code write.summary.partition-limit}, summaries name the partitions that changed. */
  private boolean namesPartitions(String location, long sequence) {
    try {
      return TableMetadataParser.read(kept.table.io(), location).snapshots().stream()
          .filter(snapshot -> snapshot.sequenceNumber() < sequence)
          .flatMap(snapshot -> Stream.ofNullable(snapshot.summary()))
          .flatMap(summary -> summary.keySet().stream())
          .anyMatch(key -> key.startsWith(SnapshotSummary.CHANGED_PARTITION_PREFIX));
    } catch (NotFoundException | UncheckedIOException goneOrHalfWritten) {
      return false;
    }
  }
}
