package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.LiveFiles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.RoaringBitmap;

/** The files that a snapshot adds and removes. */
public record RowChanges(
    List<DataFile> added,
    List<DataFile> removed,
    List<DeleteFile> addedDeletes,
    List<DeleteFile> removedDeletes) {

  static RowChanges appending(List<DataFile> files) {
    return new RowChanges(files, List.of(), List.of(), List.of());
  }

  /**
   * Merges marks into the deletes that each file has, and writes the results. A file with no row
   * left is dropped instead, and marks on files that are gone are ignored.
   */
  public static RowChanges merging(
      List<DataFile> files, Map<String, RoaringBitmap> marks, LiveFiles head, DeleteWriter writer) {
    Map<String, DataFile> added = new LinkedHashMap<>();
    files.forEach(file -> added.put(file.location(), file));
    List<DataFile> removed = new ArrayList<>();
    List<DeleteFile> removedDeletes = new ArrayList<>();
    marks.forEach(
        (location, marked) -> {
          DataFile file = added.containsKey(location) ? added.get(location) : head.find(location);
          if (file == null) {
            return;
          }
          PositionDeleteIndex before = head.readDeleted(file);
          long more = marked.stream().filter(position -> !before.isDeleted(position)).count();
          if (more == 0) {
            return;
          }
          removedDeletes.addAll(head.ownDeletes(file));
          if (more + (before.isEmpty() ? 0 : before.cardinality()) < file.recordCount()) {
            writer.write(file, before, marked);
          } else if (added.remove(location) == null) {
            removed.add(file);
          }
        });
    return new RowChanges(List.copyOf(added.values()), removed, writer.finish(), removedDeletes);
  }

  boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty() && addedDeletes.isEmpty();
  }

  /** The update that makes these changes, not yet committed. */
  SnapshotUpdate<?> update(Table table) {
    if (removed.isEmpty() && addedDeletes.isEmpty()) {
      AppendFiles append = table.newAppend();
      added.forEach(append::appendFile);
      return append;
    }
    RowDelta delta = table.newRowDelta();
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    added.forEach(delta::addRows);
    removed.forEach(delta::removeRows);
    addedDeletes.forEach(delta::addDeletes);
    removedDeletes.forEach(delta::removeDeletes);
    return delta;
  }
}
