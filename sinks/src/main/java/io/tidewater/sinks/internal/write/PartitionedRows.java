package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.rows.RowForm;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.iceberg.PartitionKey;

/**
 * Writes rows that come in any order. Those whose partition has no open file wait for each other.
 */
public final class PartitionedRows {
  /** Hears where each row went. */
  public interface Written {
    /** The row is now the last of the file. */
    void to(OpenFile file, byte[] key, byte[] version, BinaryRowData row);
  }

  private final PartFiles files;
  private final RowForm form;
  private final long bufferBytes;
  private final Written written;
  private final RowPages waiting = new RowPages();
  private final RowsByPartition byPartition = new RowsByPartition();

  public PartitionedRows(PartFiles files, RowForm form, long bufferBytes, Written written) {
    this.files = files;
    this.form = form;
    this.bufferBytes = bufferBytes;
    this.written = written;
  }

  public void add(byte[] key, byte[] version, RowData row) {
    PartitionKey partition = files.partitionOf(row);
    if (files.hasRoomFor(partition)) {
      written.to(files.write(partition, row), key, version, form.binary(row));
      return;
    }
    byPartition.add(partition, waiting.add(key, version, form.binary(row)));
    if (waiting.bytes() >= bufferBytes) {
      flush();
    }
  }

  public void flush() {
    byPartition.drain(
        (partition, numbers) -> {
          for (int number : numbers) {
            BinaryRowData row = waiting.row(number, form.arity());
            written.to(
                files.write(partition, row), waiting.key(number), waiting.version(number), row);
          }
        });
    waiting.clear();
  }
}
