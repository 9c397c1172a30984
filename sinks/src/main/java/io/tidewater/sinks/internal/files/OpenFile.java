package io.tidewater.sinks.internal.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types.NestedField;

/** A data file that is being written. */
public final class OpenFile {
  private final String location;
  private final List<NestedField> columns;
  private final int[] required;
  private final DataWriter<RowData> writer;
  private int rows;
  private long lastLength;

  OpenFile(String location, Schema schema, DataWriter<RowData> writer) {
    this.location = location;
    this.columns = schema.columns();
    this.required =
        IntStream.range(0, columns.size()).filter(i -> columns.get(i).isRequired()).toArray();
    this.writer = writer;
  }

  public String location() {
    return location;
  }

  /** The position of the row that was written last. */
  public int lastPosition() {
    return rows - 1;
  }

  void write(RowData row) {
    // Iceberg's writer would fail too, but without naming the column.
    for (int position : required) {
      if (row.isNullAt(position)) {
        throw new IllegalArgumentException(
            "A row has a null in the required column " + columns.get(position).name());
      }
    }
    writer.write(row);
    rows++;
  }

  /** Bytes written and still buffered. */
  long length() {
    return writer.length();
  }

  /** How much longer it is than at the last call. */
  long growth() {
    long before = lastLength;
    lastLength = length();
    return Math.max(0, lastLength - before);
  }

  DataFile close() {
    try {
      writer.close();
    } catch (IOException e) {
      throw new UncheckedIOException("Could not write " + location, e);
    }
    return writer.toDataFile();
  }
}
