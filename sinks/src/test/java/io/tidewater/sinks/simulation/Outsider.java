package io.tidewater.sinks.simulation;

import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.RandomIds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;

/**
 * Another engine, which changes a table through Iceberg's own API and knows nothing of the sink.
 */
public final class Outsider {

  public record StoredRow(FileScanTask task, long position, Record record) {}

  private final Table table;
  private final Random random;

  public Outsider(Table table, Random random) {
    this.table = table;
    this.random = random;
  }

  /** Rewrites some files, and says whether there were any. */
  public boolean compact() throws IOException {
    List<FileScanTask> tasks = someFiles(4);
    if (tasks.isEmpty()) {
      return false;
    }
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    if (random.nextBoolean()) {
      // As Spark does: the new files keep an old data sequence number.
      rewrite.dataSequenceNumber(table.currentSnapshot().sequenceNumber());
    }
    tasks.forEach(task -> rewrite.deleteFile(task.file()));
    write(liveRows(tasks).stream().map(StoredRow::record).toList()).forEach(rewrite::addFile);
    rewrite.commit();
    return true;
  }

  public void append(List<Record> rows) throws IOException {
    AppendFiles append = table.newAppend();
    write(rows).forEach(append::appendFile);
    append.commit();
  }

  /** Writes all other rows anew, in files that keep no sequence number. */
  public void overwriteWithout(Predicate<Record> deleted) throws IOException {
    OverwriteFiles overwrite = table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    write(TestTables.rows(table).stream().filter(deleted.negate()).toList())
        .forEach(overwrite::addFile);
    overwrite.commit();
  }

  /** A few live rows, all in one partition. */
  public List<StoredRow> pickRows() throws IOException {
    List<StoredRow> rows = liveRows(someFiles(3));
    Collections.shuffle(rows, random);
    return rows.stream()
        .filter(row -> samePartition(row.task.file(), rows.get(0).task.file()))
        .limit(1 + random.nextInt(3))
        .toList();
  }

  /** Replaces rows, by merge-on-read or by copy-on-write. */
  public void replace(List<StoredRow> rows, List<Record> replacements) throws IOException {
    if (random.nextInt(3) == 0) {
      List<FileScanTask> tasks = rows.stream().map(StoredRow::task).distinct().toList();
      List<Record> kept = new ArrayList<>(replacements);
      liveRows(tasks).stream()
          .filter(row -> !rows.contains(row))
          .forEach(row -> kept.add(row.record));
      OverwriteFiles overwrite = table.newOverwrite();
      tasks.forEach(task -> overwrite.deleteFile(task.file()));
      write(kept).forEach(overwrite::addFile);
      overwrite.commit();
      return;
    }
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    if (TableUtil.formatVersion(table) >= 3) {
      addVectors(rows, delta);
    } else {
      addSharedDeleteFile(rows, delta);
    }
    write(replacements).forEach(delta::addRows);
    delta.commit();
  }

  private void addVectors(List<StoredRow> rows, RowDelta delta) throws IOException {
    Map<String, PositionDeleteIndex> before = new HashMap<>();
    rows.forEach(row -> before.put(row.task.file().location(), deleted(row.task)));
    BaseDVFileWriter writer = new BaseDVFileWriter(outputs(FileFormat.PUFFIN), before::get);
    try (writer) {
      for (StoredRow row : rows) {
        DataFile file = row.task.file();
        writer.delete(file.location(), row.position, row.task.spec(), file.partition());
      }
    }
    writer.result().deleteFiles().forEach(delta::addDeletes);
    writer.result().rewrittenDeleteFiles().forEach(delta::removeDeletes);
  }

  private void addSharedDeleteFile(List<StoredRow> rows, RowDelta delta) throws IOException {
    FileScanTask any = rows.get(0).task;
    PositionDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newPositionDeleteWriter(
                outputs(FileFormat.PARQUET).newOutputFile(), any.spec(), any.file().partition());
    try (writer) {
      rows.stream()
          .sorted(
              Comparator.comparing((StoredRow row) -> row.task.file().location())
                  .thenComparing(StoredRow::position))
          .forEach(
              row ->
                  writer.write(
                      PositionDelete.<Record>create()
                          .set(row.task.file().location(), row.position)));
    }
    delta.addDeletes(writer.toDeleteFile());
  }

  private List<FileScanTask> someFiles(int most) throws IOException {
    table.refresh();
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned = table.newScan().planFiles()) {
      planned.forEach(tasks::add);
    }
    // Planning is parallel and names are random, so a seed needs an order of its own.
    tasks.sort(
        Comparator.comparing((FileScanTask task) -> task.file().fileSequenceNumber())
            .thenComparing(task -> task.file().partition().toString())
            .thenComparing(task -> task.file().recordCount()));
    Collections.shuffle(tasks, random);
    return tasks.subList(0, Math.min(tasks.size(), 1 + random.nextInt(most)));
  }

  private List<StoredRow> liveRows(List<FileScanTask> tasks) throws IOException {
    List<StoredRow> rows = new ArrayList<>();
    for (FileScanTask task : tasks) {
      PositionDeleteIndex deleted = deleted(task);
      try (CloseableIterable<Record> records =
          FormatModelRegistry.<Record, Object>readBuilder(
                  FileFormat.PARQUET, Record.class, table.io().newInputFile(task.file()))
              .project(table.schema())
              .build()) {
        long position = 0;
        for (Record record : records) {
          if (!deleted.isDeleted(position)) {
            rows.add(new StoredRow(task, position, record));
          }
          position++;
        }
      }
    }
    return rows;
  }

  private PositionDeleteIndex deleted(FileScanTask task) {
    return task.deletes().isEmpty()
        ? PositionDeleteIndex.empty()
        : new BaseDeleteLoader(table.io()::newInputFile)
            .loadPositionDeletes(task.deletes(), task.file().location());
  }

  private List<DataFile> write(List<Record> records) throws IOException {
    Map<PartitionKey, List<Record>> groups = new HashMap<>();
    for (Record record : records) {
      PartitionKey key = new PartitionKey(table.spec(), table.schema());
      key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(record);
    }
    List<DataFile> files = new ArrayList<>();
    for (Map.Entry<PartitionKey, List<Record>> group : groups.entrySet()) {
      DataWriter<Record> writer =
          new GenericFileWriterFactory.Builder(table)
              .build()
              .newDataWriter(
                  outputs(FileFormat.PARQUET).newOutputFile(), table.spec(), group.getKey());
      try (writer) {
        group.getValue().forEach(writer::write);
      }
      files.add(writer.toDataFile());
    }
    return files;
  }

  private OutputFileFactory outputs(FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0)
        .format(format)
        .operationId(RandomIds.next())
        .build();
  }

  private static boolean samePartition(DataFile one, DataFile other) {
    return one.specId() == other.specId() && one.partition().equals(other.partition());
  }
}
