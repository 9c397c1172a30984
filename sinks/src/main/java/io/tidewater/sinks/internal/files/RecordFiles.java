package io.tidewater.sinks.internal.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads and writes whole files as Iceberg's generic records, which hold every type exactly. */
public final class RecordFiles {
  private RecordFiles() {}

  /**
   * All rows of a table's file, deleted ones too. The columns may include position and row lineage.
   */
  public static CloseableIterable<Record> read(Table table, DataFile file, Schema columns) {
    return read(
        table,
        LiveFiles.io(table).newInputFile(file),
        file.format(),
        columns,
        constants(table, file, columns));
  }

  /** The same for any file, with these values for the columns of those field ids. */
  public static CloseableIterable<Record> read(
      Table table,
      InputFile file,
      FileFormat format,
      Schema columns,
      Map<Integer, Object> constants) {
    ReadBuilder<Record, Object> builder =
        FormatModelRegistry.readBuilder(format, Record.class, file);
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      builder = builder.withNameMapping(NameMappingParser.fromJson(mapping));
    }
    return builder.project(columns).idToConstant(constants).build();
  }

  /** Passes on the rows at the wanted positions of a table's file, each with its position. */
  public static void forEach(
      Table table,
      DataFile file,
      Schema columns,
      IntPredicate wanted,
      ObjIntConsumer<Record> consumer) {
    try (CloseableIterable<Record> records = read(table, file, columns)) {
      int position = 0;
      for (Record record : records) {
        if (wanted.test(position)) {
          consumer.accept(record, position);
        }
        position++;
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read " + file.location(), e);
    }
  }

  /**
   * Starts a file in the partition of another. Its records may have further fields after these
   * columns.
   */
  public static DataWriter<Record> write(
      Table table, Schema columns, DataFile like, SortOrder order) {
    return write(table, columns, like, order, FileNames.ofCopy());
  }

  /** The same, under this name. */
  public static DataWriter<Record> write(
      Table table, Schema columns, DataFile like, SortOrder order, String name) {
    PartitionSpec spec = Objects.requireNonNull(table.specs().get(like.specId()));
    EncryptedOutputFile output =
        table
            .encryption()
            .encrypt(table.io().newOutputFile(table.locationProvider().newDataLocation(name)));
    try {
      return ParquetFiles.writeData(table, columns, output)
          .setAll(WriteBuffers.ofCopy(table))
          .withSpec(spec)
          .withPartition(spec.fields().isEmpty() ? null : like.partition())
          .withSortOrder(order)
          .createWriterFunc(GenericParquetWriter::create)
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Files imported from Hive tables do not hold their partition columns, nor new files their
   * lineage.
   */
  private static Map<Integer, Object> constants(Table table, DataFile file, Schema columns) {
    Map<Integer, Object> values = new HashMap<>();
    if (file.firstRowId() != null) {
      values.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
      values.put(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.dataSequenceNumber());
    }
    List<PartitionField> fields = Objects.requireNonNull(table.specs().get(file.specId())).fields();
    for (int i = 0; i < fields.size(); i++) {
      Type type = columns.findType(fields.get(i).sourceId());
      // Iceberg cannot convert a partition value in nanoseconds, and Hive has none.
      if (type != null
          && type.typeId() != Type.TypeID.TIMESTAMP_NANO
          && fields.get(i).transform().isIdentity()) {
        values.put(
            fields.get(i).sourceId(),
            IdentityPartitionConverters.convertConstant(
                type, widened(file.partition().get(i, Object.class), type)));
      }
    }
    return values;
  }

  /** A partition value keeps the type that its column had when the manifest was read. */
  private static @Nullable Object widened(@Nullable Object value, Type type) {
    if (value instanceof Integer narrow && type.typeId() == Type.TypeID.LONG) {
      return narrow.longValue();
    }
    return value instanceof Float narrow && type.typeId() == Type.TypeID.DOUBLE
        ? (Object) narrow.doubleValue()
        : value;
  }
}
