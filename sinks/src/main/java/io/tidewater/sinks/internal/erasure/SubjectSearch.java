package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.files.Records;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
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

/**
 * Decodes data files, deleted rows and all, in search of banned subjects. For use by one thread.
 */
public final class SubjectSearch {
  private final Table table;
  private final Schema columns;
  private final Predicate<Record> isSubject;

  public SubjectSearch(Table table, Bans bans) {
    this.table = table;
    // A column that was dropped is still in the files.
    Schema widest =
        table.schemas().values().stream()
            .filter(schema -> bans.fieldIds().stream().allMatch(id -> schema.findField(id) != null))
            .max(Comparator.comparingInt(Schema::schemaId))
            .orElse(table.schema());
    this.columns =
        new Schema(optional(TypeUtil.select(widest, bans.fieldIds()).asStruct()).fields());
    this.isSubject = bans.inRecords(columns);
  }

  /** Searches a file of the table. */
  public boolean isIn(DataFile file) {
    return isIn(() -> Records.read(table, file, columns));
  }

  /** Searches a file that the table knows nothing of. */
  public boolean isIn(String location, FileFormat format) {
    return isIn(
        () -> Records.read(table, table.io().newInputFile(location), format, columns, Map.of()));
  }

  private boolean isIn(Supplier<CloseableIterable<Record>> file) {
    if (columns.columns().isEmpty()) {
      return false;
    }
    try (CloseableIterable<Record> records = file.get()) {
      for (Record record : records) {
        if (isSubject.test(record)) {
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
