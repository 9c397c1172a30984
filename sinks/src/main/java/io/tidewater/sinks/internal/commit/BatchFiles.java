package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.FileJson;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;

/** The files that a batch adds to a table and to its tombstone table. */
record BatchFiles(List<DataFile> rows, List<DataFile> tombstones) {

  static BatchFiles of(Batch batch, SinkTables tables, String tableName) {
    List<DataFile> rows = new ArrayList<>();
    List<DataFile> tombstones = new ArrayList<>();
    Table companion = tables.tombstones();
    for (BatchPart part : batch.parts()) {
      part.dataFiles().forEach(json -> rows.add(FileJson.read(json, tables.main())));
      for (String json : part.tombstoneFiles()) {
        if (companion == null) {
          throw BatchAdmission.refusal(
              tableName, "the restored state has deletes, and the job has none");
        }
        tombstones.add(FileJson.read(json, companion));
      }
    }
    return new BatchFiles(rows, tombstones);
  }

  /** The location of a file that no longer exists, if there is one. */
  Optional<String> findMissing(SinkTables tables) {
    Table companion = tables.tombstones();
    return findMissing(rows, tables.main())
        .or(() -> companion == null ? Optional.empty() : findMissing(tombstones, companion));
  }

  private static Optional<String> findMissing(List<DataFile> files, Table table) {
    return files.stream()
        .map(DataFile::location)
        .filter(location -> !exists(location, table))
        .findFirst();
  }

  private static boolean exists(String location, Table table) {
    try {
      return table.io().newInputFile(location).exists();
    } catch (NotFoundException e) {
      return false;
    }
  }
}
