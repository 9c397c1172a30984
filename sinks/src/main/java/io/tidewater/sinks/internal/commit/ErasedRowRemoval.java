package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.ErasedChanges;
import io.tidewater.sinks.internal.erasure.ErasedVersions;
import io.tidewater.sinks.internal.erasure.ErasureFilter;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes erased subjects out of a batch that was written before its writers knew of them. Marking
 * them would not do, so their files are copied, which the writers see as they see a compaction.
 */
final class ErasedRowRemoval {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final boolean isNeeded;
  private final List<Runnable> deletions = new ArrayList<>();

  ErasedRowRemoval(Batch batch, TableMetadata head, SinkTables tables, SinkLayout layout) {
    long generation = BannedSubjects.generation(head.properties());
    this.tables = tables;
    this.layout = layout;
    this.isNeeded =
        batch.parts().stream().anyMatch(part -> part.changesRows() && part.erasures() < generation);
  }

  /**
   * The tombstones to commit: the batch's own, and one for each of its rows that is a subject's.
   */
  List<DataFile> tombstones(Table companion, BatchFiles files) {
    if (!isNeeded) {
      return files.tombstones();
    }
    BannedSubjects bans = BannedSubjects.of(tables.main(), tables.catalog(), layout.secret());
    SubjectSearch search = new SubjectSearch(tables.main(), bans);
    ErasedVersions versions = new ErasedVersions(tables.main(), companion, bans);
    files.rows().forEach(file -> requireToExist(tables.main(), file));
    List<DataFile> all = new ArrayList<>(clean(companion, files.tombstones(), Map.of()));
    files.rows().forEach(file -> versions.add(file, search.placesIn(file).own()));
    all.addAll(versions.finish());
    return all;
  }

  /** The files to commit in place of these. A copy has none of the marked rows. */
  List<DataFile> clean(Table table, List<DataFile> files, Map<String, RoaringBitmap> marks) {
    if (!isNeeded || files.isEmpty()) {
      return files;
    }
    BannedSubjects bans = BannedSubjects.of(table, tables.catalog(), layout.secret());
    SubjectSearch search = new SubjectSearch(table, bans);
    List<DataFile> clean = new ArrayList<>();
    for (DataFile file : files) {
      requireToExist(table, file);
      if (search.isIn(file)) {
        copy(
                table,
                file,
                new ErasureFilter(bans, ErasedChanges.of(table, layout)),
                marks.getOrDefault(file.location(), new RoaringBitmap()))
            .ifPresent(clean::add);
        deletions.add(
            () -> CatalogUtil.deleteFiles(table.io(), List.of(file.location()), "erased"));
      } else {
        clean.add(file);
      }
    }
    return clean;
  }

  /** For once the batch is in. */
  void deleteOriginals() {
    deletions.forEach(Runnable::run);
  }

  private void requireToExist(Table table, DataFile file) {
    if (!table.io().newInputFile(file.location()).exists()) {
      ConflictException refusal =
          BatchAdmission.refusal(layout, "an erasure has removed its file " + file.location());
      // By this a job that keeps no state knows that it only has to read the records again.
      refusal.addSuppressed(new NoSuchFileException(file.location()));
      throw refusal;
    }
  }

  private static Optional<DataFile> copy(
      Table table, DataFile file, ErasureFilter screen, RoaringBitmap marked) {
    Schema columns = table.schema();
    Predicate<Record> keeps = screen.ofRecords(columns);
    DataWriter<Record> writer = null;
    try (CloseableIterable<Record> records = RecordFiles.read(table, file, columns)) {
      int position = 0;
      for (Record record : records) {
        if (!marked.contains(position++) && keeps.test(record)) {
          writer =
              writer == null
                  ? RecordFiles.write(table, columns, file, SortOrder.unsorted())
                  : writer;
          writer.write(record);
        }
      }
      if (writer == null) {
        return Optional.empty();
      }
      writer.close();
      return Optional.of(writer.toDataFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
