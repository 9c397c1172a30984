package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.LiveFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** A data file, with the deletes that applied to it when a rewrite was planned. */
record StoredFile(FileScanTask task, long deletedRows) {
  /** The files of the table's current snapshot that may match the filter. */
  static List<StoredFile> in(Table table, Expression filter) {
    List<StoredFile> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().filter(filter).ignoreResiduals().planFiles()) {
      tasks.forEach(task -> files.add(new StoredFile(task, countDeleted(table, task))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  DataFile file() {
    return task.file();
  }

  long liveRows() {
    return Math.max(0, file().recordCount() - deletedRows);
  }

  long liveBytes() {
    return (long) (file().fileSizeInBytes() * (1 - deletedShare()));
  }

  double deletedShare() {
    return Math.min(1, (double) deletedRows / Math.max(1, file().recordCount()));
  }

  /** Those of these positions that are not deleted by position. */
  RoaringBitmap live(Table table, RoaringBitmap positions) {
    RoaringBitmap live = positions.clone();
    if (!live.isEmpty()) {
      LiveFiles.readDeleted(table, file(), byPosition(task))
          .forEach(position -> live.remove((int) position));
    }
    return live;
  }

  boolean hasEqualityDeletes() {
    return task.deletes().stream()
        .anyMatch(deletes -> deletes.content() == FileContent.EQUALITY_DELETES);
  }

  private static List<DeleteFile> byPosition(FileScanTask task) {
    return task.deletes().stream()
        .filter(deletes -> deletes.content() == FileContent.POSITION_DELETES)
        .toList();
  }

  private static long countDeleted(Table table, FileScanTask task) {
    List<DeleteFile> byPosition = byPosition(task);
    return byPosition.stream().allMatch(ContentFileUtil::isFileScoped)
        ? byPosition.stream().mapToLong(DeleteFile::recordCount).sum()
        : LiveFiles.readDeleted(table, task.file(), byPosition).cardinality();
  }
}
