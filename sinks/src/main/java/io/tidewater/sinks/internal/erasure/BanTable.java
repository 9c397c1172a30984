package io.tidewater.sinks.internal.erasure;

import static org.apache.iceberg.types.Types.NestedField.required;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The companion table that holds the hashes of erased subjects. They are its live rows, so no
 * rollback of the table that they are about, and no engine's expiry or search for orphans, takes
 * them away.
 */
public final class BanTable {
  private static final Schema COLUMNS =
      new Schema(
          required(1, "table_uuid", Types.StringType.get()),
          required(2, "field_id", Types.IntegerType.get()),
          required(3, "subject_hash", Types.StringType.get()));
  private static final int MAX_FILES = 32;

  /** A job may still be reading an earlier snapshot. */
  private static final Duration KEEP_SNAPSHOTS = Duration.ofHours(1);

  private record Loaded(long snapshotId, Map<Integer, SubjectHashes> hashes) {}

  /** By the UUID of the table that they are about. All tasks of a process share one copy. */
  private static final Map<String, SoftReference<Loaded>> LOADED = new HashMap<>();

  private final Table table;

  public BanTable(Table table) {
    if (!table.schema().asStruct().equals(COLUMNS.asStruct())) {
      throw ConflictException.of(
          "Table %s is not one of erased subjects. Rename it, or set the property %s of the table to erase from to another name."
              .formatted(table.name(), BanRecord.TABLE));
    }
    this.table = table;
  }

  public static BanTable ensure(Catalog catalog, TableIdentifier name) {
    if (!catalog.tableExists(name)) {
      try {
        return new BanTable(
            catalog
                .buildTable(name, COLUMNS)
                .withProperty(TableProperties.FORMAT_VERSION, "2")
                .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                .create());
      } catch (AlreadyExistsException createdMeanwhile) {
        return new BanTable(catalog.loadTable(name));
      }
    }
    return new BanTable(catalog.loadTable(name));
  }

  /** One table's subjects, by the field id of their column. The caller must not change them. */
  public Map<Integer, SubjectHashes> read(String tableId) {
    LiveFiles files = files();
    synchronized (LOADED) {
      SoftReference<Loaded> kept = LOADED.get(tableId);
      Loaded loaded = kept == null ? null : kept.get();
      if (loaded == null || loaded.snapshotId != files.mark().id()) {
        Map<Integer, SubjectHashes> hashes = new HashMap<>();
        forEach(
            files,
            row -> {
              if (tableId.equals(row.get(0))) {
                hashes
                    .computeIfAbsent((Integer) row.get(1), unused -> new SubjectHashes())
                    .add((String) row.get(2));
              }
            });
        loaded = new Loaded(files.mark().id(), hashes);
        LOADED.put(tableId, new SoftReference<>(loaded));
      }
      return loaded.hashes;
    }
  }

  /** Commits these subjects. Two calls at once may both copy a row, but neither loses one. */
  public void add(String tableId, Map<Integer, ? extends Collection<String>> hashes) {
    LiveFiles files = files();
    boolean merges = files.all().size() >= MAX_FILES;
    DataWriter<Record> writer = CompanionFiles.write(table, COLUMNS);
    try (writer) {
      if (merges) {
        forEach(files, writer::write);
      }
      Record row = GenericRecord.create(COLUMNS);
      row.set(0, tableId);
      hashes.forEach(
          (fieldId, ofField) -> {
            row.set(1, fieldId);
            for (String hash : ofField) {
              row.set(2, hash);
              writer.write(row);
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    OverwriteFiles update = table.newOverwrite().addFile(writer.toDataFile());
    (merges ? files.all() : List.<DataFile>of()).forEach(update::deleteFile);
    update.commit();
    if (PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true)) {
      table
          .expireSnapshots()
          .expireOlderThan(System.currentTimeMillis() - KEEP_SNAPSHOTS.toMillis())
          .retainLast(2)
          .commit();
    }
  }

  private LiveFiles files() {
    return LiveFiles.none(table).at(table.currentSnapshot());
  }

  private void forEach(LiveFiles files, Consumer<Record> rows) {
    for (DataFile file : files.all()) {
      PositionDeleteIndex deleted = files.readDeleted(file);
      RecordFiles.forEach(
          table,
          file,
          COLUMNS,
          position -> !deleted.isDeleted(position),
          (row, position) -> rows.accept(row));
    }
  }
}
