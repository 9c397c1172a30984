package io.tidewater.cli.audit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;

/**
 * Rewrites an unpartitioned table, or one whose rows share a partition, as another engine might.
 */
public final class Tampering {
  private Tampering() {}

  public static void edit(Table table, Consumer<List<Record>> edit) throws IOException {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> stored = IcebergGenerics.read(table).build()) {
      stored.forEach(row -> rows.add(row.copy()));
    }
    edit.accept(rows);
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
    table
        .newOverwrite()
        .overwriteByRowFilter(Expressions.alwaysTrue())
        .addFile(writer.toDataFile())
        .commit();
  }

  public static Record find(List<Record> rows, String column, Object value) {
    return rows.stream()
        .filter(row -> value.equals(row.getField(column)))
        .findFirst()
        .orElseThrow();
  }
}
