package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.files.RecordFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decodes data files, deleted rows and all, in search of banned subjects. For use by one thread.
 */
public final class SubjectSearch {
  /**
   * Positions in a file.
   *
   * @param own the subjects' rows
   * @param mentions other rows, which have a subject somewhere in {@code _extra}
   */
  public record Places(RoaringBitmap own, RoaringBitmap mentions) {
    public boolean isEmpty() {
      return own.isEmpty() && mentions.isEmpty();
    }
  }

  private final Table table;
  private final Schema columns;
  private final Predicate<Record> isSubject;
  private final Predicate<Record> mentionsSubject;

  public SubjectSearch(Table table, BannedSubjects bans) {
    this.table = table;
    // A column that was dropped is still in the files.
    Schema widest =
        table.schemas().values().stream()
            .filter(schema -> bans.fieldIds().stream().allMatch(id -> schema.findField(id) != null))
            .max(Comparator.comparingInt(Schema::schemaId))
            .orElse(table.schema());
    List<NestedField> fields =
        new ArrayList<>(optional(TypeUtil.select(widest, bans.fieldIds()).asStruct()).fields());
    table.schemas().values().stream()
        .flatMap(schema -> schema.columns().stream())
        .filter(column -> !bans.fieldIds().isEmpty() && bans.isExtra(column))
        .map(NestedField::fieldId)
        .distinct()
        .filter(id -> !bans.fieldIds().contains(id))
        .forEach(
            id -> fields.add(NestedField.optional(id, "_extra_" + id, Types.StringType.get())));
    this.columns = new Schema(fields);
    this.isSubject = bans.inRecords(columns);
    this.mentionsSubject = bans.scrubbingRecords(columns);
  }

  /** Searches all of a file of the table. */
  public Places placesIn(DataFile file) {
    Places places = new Places(new RoaringBitmap(), new RoaringBitmap());
    if (!columns.columns().isEmpty()) {
      RecordFiles.forEach(
          table,
          file,
          columns,
          position -> true,
          (record, position) -> {
            if (isSubject.test(record)) {
              places.own.add(position);
            } else if (mentionsSubject.test(record)) {
              places.mentions.add(position);
            }
          });
    }
    return places;
  }

  /** Searches a file of the table. */
  public boolean isIn(DataFile file) {
    return isIn(() -> RecordFiles.read(table, file, columns));
  }

  /** Searches a file that the table knows nothing of. */
  public boolean isIn(String location, FileFormat format) {
    return isIn(
        () ->
            RecordFiles.read(table, table.io().newInputFile(location), format, columns, Map.of()));
  }

  private boolean isIn(Supplier<CloseableIterable<Record>> file) {
    if (columns.columns().isEmpty()) {
      return false;
    }
    try (CloseableIterable<Record> records = file.get()) {
      for (Record record : records) {
        if (isSubject.test(record) || mentionsSubject.test(record)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A delete file has none of the columns, not even a required one. */
  private static Types.StructType optional(Types.StructType struct) {
    return Types.StructType.of(
        struct.fields().stream()
            .map(
                field ->
                    NestedField.optional(
                        field.fieldId(),
                        field.name(),
                        field.type().isStructType()
                            ? optional(field.type().asStructType())
                            : field.type()))
            .toList());
  }
}
