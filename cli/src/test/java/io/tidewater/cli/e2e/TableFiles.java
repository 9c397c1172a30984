package io.tidewater.cli.e2e;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;

/** Looks at a table, and compacts it, with Iceberg's own API. */
final class TableFiles {
  private TableFiles() {}

  static List<DataFile> data(Table table) throws IOException {
    return list(table.newScan().planFiles()).stream().map(FileScanTask::file).toList();
  }

  static List<DeleteFile> deletes(Table table) throws IOException {
    return list(table.newScan().planFiles()).stream()
        .flatMap(task -> task.deletes().stream())
        .toList();
  }

  /** The delete files of every snapshot, as upkeep may have left none in the newest. */
  static List<DeleteFile> everyDelete(Table table) throws IOException {
    List<DeleteFile> deletes = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      list(table.newScan().useSnapshot(snapshot.snapshotId()).planFiles())
          .forEach(task -> deletes.addAll(task.deletes()));
    }
    return deletes;
  }

  static List<Record> rows(Table table, long snapshot) throws IOException {
    return list(IcebergGenerics.read(table).useSnapshot(snapshot).build());
  }

  /** Rewrites all live rows, which must lie in one partition, into one file. */
  static void compact(Table table) throws IOException {
    long snapshot = table.currentSnapshot().snapshotId();
    List<Record> rows = rows(table, snapshot);
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(rows.get(0)));
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0)
                    .format(FileFormat.PARQUET)
                    .build()
                    .newOutputFile(),
                table.spec(),
                partition);
    try (writer) {
      rows.forEach(writer::write);
    }
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(snapshot);
    data(table).forEach(rewrite::deleteFile);
    rewrite.addFile(writer.toDataFile()).commit();
  }

  private static <T> List<T> list(CloseableIterable<T> items) throws IOException {
    List<T> list = new ArrayList<>();
    try (items) {
      items.forEach(list::add);
    }
    return list;
  }
}
