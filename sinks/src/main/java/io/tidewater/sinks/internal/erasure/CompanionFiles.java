package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.files.RecordFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;

/** Writes to the tables of tombstones and of hashes, which are made without partitions. */
final class CompanionFiles {
  private CompanionFiles() {}

  /** Starts a file without a partition, whatever the table has been given since. */
  static DataWriter<Record> write(Table table, Schema columns) {
    PartitionSpec spec =
        table.specs().values().stream()
            .filter(each -> each.fields().isEmpty())
            .findFirst()
            .orElseThrow(() -> new IllegalStateException(table.name() + " has partitions"));
    DataFile unpartitioned =
        DataFiles.builder(spec)
            .withPath("any.parquet")
            .withFileSizeInBytes(0)
            .withRecordCount(0)
            .build();
    return RecordFiles.write(table, columns, unpartitioned, SortOrder.unsorted());
  }
}
