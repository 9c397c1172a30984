package io.tidewater.sinks.internal.history;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.progress.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot of a history was computed from.
 *
 * @param source a snapshot of the changes
 * @param erasures how many the history had seen
 */
public record HistorySource(String tableId, SnapshotMark source, long erasures) {
  private static final String TABLE = "table";
  private static final String SNAPSHOT = "snapshot";
  private static final String SEQUENCE = "sequence";
  private static final String ERASURES = "erasures";

  public static HistorySource of(Progress stored) {
    Map<String, String> notes = stored.notes();
    return new HistorySource(
        notes.getOrDefault(TABLE, ""),
        new SnapshotMark(
            Long.parseLong(notes.getOrDefault(SNAPSHOT, "-1")),
            Long.parseLong(notes.getOrDefault(SEQUENCE, "0"))),
        Long.parseLong(notes.getOrDefault(ERASURES, "0")));
  }

  Map<String, String> toNotes() {
    return Map.of(
        TABLE,
        tableId,
        SNAPSHOT,
        Long.toString(source.id()),
        SEQUENCE,
        Long.toString(source.sequence()),
        ERASURES,
        Long.toString(erasures));
  }

  /**
   * The files with the changes since; null if some may have gone, so that all must be computed
   * again.
   */
  @Nullable List<DataFile> addedSince(Table changes, HistorySource now) {
    TableMetadata head = SinkTables.operations(changes).current();
    if (!tableId.equals(now.tableId)
        || erasures != now.erasures
        || source.isRolledBackIn(changes, head)) {
      return null;
    }
    List<DataFile> added = new ArrayList<>();
    Long next = now.source.id();
    for (Snapshot snapshot : SnapshotMark.ancestry(head)) {
      if (snapshot.snapshotId() == source.id()) {
        return added;
      }
      if (!DataOperations.REPLACE.equals(snapshot.operation())) {
        SnapshotChanges.builderFor(changes)
            .snapshot(snapshot)
            .build()
            .addedDataFiles()
            .forEach(added::add);
      }
      next = snapshot.parentId();
    }
    if (Objects.equals(next, source.id())) {
      return added;
    }
    // Expiry has taken the snapshots that tell new changes from compacted ones.
    return LiveFiles.none(changes).at(head.currentSnapshot()).all().stream()
        .filter(file -> LiveFiles.sequence(file) > source.sequence())
        .toList();
  }
}
