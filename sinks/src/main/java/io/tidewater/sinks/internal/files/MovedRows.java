package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** Tells that the rows in a table's new files are known ones, which maintenance has only moved. */
public final class MovedRows {
  /** Beyond this many, reading the rows may be cheaper than reading the snapshots. */
  private static final int MAX_SNAPSHOTS = 100;

  private MovedRows() {}

  /** Whether each file that was added since a snapshot is a known one or a compaction's. */
  public static boolean areAllSince(
      SnapshotMark since, Table table, TableMetadata head, Predicate<DataFile> isKnown) {
    int looked = 0;
    for (Snapshot snapshot : SnapshotMark.ancestry(head)) {
      if (snapshot.sequenceNumber() <= since.sequence() || ++looked > MAX_SNAPSHOTS) {
        return snapshot.snapshotId() == since.id();
      }
      boolean replaces = DataOperations.REPLACE.equals(snapshot.operation());
      for (DataFile file :
          SnapshotChanges.builderFor(table).snapshot(snapshot).build().addedDataFiles()) {
        if (!(replaces && FileNames.isCopy(file.location())) && !isKnown.test(file)) {
          return false;
        }
      }
      if (Objects.equals(snapshot.parentId(), since.id())) {
        return true;
      }
    }
    return false;
  }
}
