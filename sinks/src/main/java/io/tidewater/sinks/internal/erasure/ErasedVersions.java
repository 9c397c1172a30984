package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.model.TableColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes a tombstone for each stored row of a subject, so that no older version of its key can take
 * its place. A row with a subject in its key or version gets none.
 */
public final class ErasedVersions {
  private final Table main;
  private final Table tombstones;

  /** The tombstones' columns, with the field ids of the main table. */
  private final Schema identity;

  private final Predicate<Record> holdsSubject;
  private @Nullable DataWriter<Record> writer;

  public ErasedVersions(Table main, Table tombstones, BannedSubjects bans) {
    this.main = main;
    this.tombstones = tombstones;
    Types.StructType known = TableColumns.of(main, tombstones.schema()).known().asStruct();
    List<NestedField> columns = new ArrayList<>();
    for (NestedField column : tombstones.schema().columns()) {
      NestedField own = known.field(column.name());
      if (own != null
          && !column.name().equals(Tombstones.DELETED_AT)
          && !column.name().equals(Tombstones.ERASED)) {
        columns.add(NestedField.optional(own.fieldId(), column.name(), column.type()));
      }
    }
    this.identity = new Schema(columns);
    this.holdsSubject = bans.inRecords(identity);
  }

  /** Takes the rows at these positions of a file of the main table. */
  public void add(DataFile file, RoaringBitmap positions) {
    if (!positions.isEmpty()) {
      RecordFiles.forEach(main, file, identity, positions::contains, (row, position) -> write(row));
    }
  }

  /** The file of tombstones, not yet committed, if there are any. */
  public List<DataFile> finish() {
    if (writer == null) {
      return List.of();
    }
    try {
      writer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return List.of(writer.toDataFile());
  }

  private void write(Record row) {
    if (holdsSubject.test(row)) {
      return;
    }
    Record tombstone = GenericRecord.create(tombstones.schema());
    identity.columns().forEach(each -> tombstone.setField(each.name(), row.getField(each.name())));
    tombstone.setField(Tombstones.DELETED_AT, OffsetDateTime.now(ZoneOffset.UTC));
    if (tombstones.schema().asStruct().field(Tombstones.ERASED) != null) {
      tombstone.setField(Tombstones.ERASED, true);
    }
    if (writer == null) {
      writer = CompanionFiles.write(tombstones, tombstones.schema());
    }
    writer.write(tombstone);
  }
}
