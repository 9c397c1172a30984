package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.WriterLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Parquet files that one writer adds to one table between two barriers. However many partitions
 * the rows touch, the number of open files and the memory that they hold stay within the limits.
 *
 * <p>Files are not put in folders named after their partition: values can be too long for a path,
 * and would outlive their rows there.
 */
public final class PartFiles {
  private static final Logger LOG = LoggerFactory.getLogger(PartFiles.class);
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 100;
  private static final long BYTES_BETWEEN_SIZE_CHECKS = 4 << 20;
  private static final int MAX_ROWS_IN_FILE = 1 << 30;

  private final Table table;
  private final Schema columns;
  private final Consumer<DataFile> onClose;
  private final FileNames names;
  private final long part;
  private final WriterLimits limits;

  private final PartitionSpec spec;
  private final PartitionKey partition;
  private final RowDataWrapper wrapper;
  private final long targetBytes;
  private final long rowGroupBytes;
  private final Map<PartitionKey, OpenFile> open = new HashMap<>();
  private final List<String> closed = new ArrayList<>();
  private @Nullable PartitionKey lastOpened;
  private int rowsSinceSizeCheck;
  private long bytesSinceSizeCheck;

  public PartFiles(
      Table table,
      Schema columns,
      FileNames names,
      long part,
      WriterLimits limits,
      Consumer<DataFile> onClose) {
    this.table = table;
    this.onClose = onClose;
    this.columns = columns;
    this.names = names;
    this.part = part;
    this.limits = limits;

    this.spec = table.spec();
    for (PartitionField field : spec.fields()) {
      if (columns.findField(field.sourceId()) == null) {
        throw ConflictException.of(
            "Table %s is partitioned by %s, whose column the rows do not have. Add the column to the job, or change the partitioning."
                .formatted(table.name(), field.name()));
      }
    }
    this.partition = new PartitionKey(spec, columns);
    this.wrapper = new RowDataWrapper(RowTypes.rowType(columns), columns.asStruct());
    this.targetBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    this.rowGroupBytes = WriteBuffers.rowGroupBytes(table);
  }

  /** The row's partition. The result is reused: copy it to keep it. */
  public PartitionKey partitionOf(RowData row) {
    partition.partition(wrapper.wrap(row));
    return partition;
  }

  /** Whether a row of this partition can be written without closing another's file. */
  public boolean hasRoomFor(PartitionKey key) {
    return open.size() < limits.openFiles() || open.containsKey(key);
  }

  /** Writes a row, and returns the file whose last row it now is. */
  public OpenFile write(PartitionKey key, RowData row) {
    if (++rowsSinceSizeCheck >= ROWS_BETWEEN_SIZE_CHECKS
        || bytesSinceSizeCheck >= BYTES_BETWEEN_SIZE_CHECKS) {
      rowsSinceSizeCheck = 0;
      bytesSinceSizeCheck = 0;
      closeLargeFiles();
    }
    OpenFile file = open.get(key);
    if (file == null) {
      if (!hasRoomFor(key)) {
        // Partitions come round in turn, so closing the oldest would close each before its next
        // use.
        close(Objects.requireNonNull(lastOpened));
      }
      lastOpened = key.copy();
      file = create(lastOpened);
      open.put(lastOpened, file);
    }
    file.write(row);
    if (file.lastPosition() % WriteBuffers.STREAM_ROWS_BETWEEN_LOOKS == 0) {
      bytesSinceSizeCheck += file.growth();
    }
    return file;
  }

  /** About how much heap the open files take. */
  public long heldBytes() {
    return open.values().stream()
        .mapToLong(
            file -> WriterLimits.BYTES_OF_EMPTY_FILE + Math.min(file.length(), rowGroupBytes))
        .sum();
  }

  /** Closes these files, if they are open, so that they can be read. */
  public void close(Set<String> locations) {
    List.copyOf(open.entrySet()).stream()
        .filter(entry -> locations.contains(entry.getValue().location()))
        .forEach(entry -> close(entry.getKey()));
  }

  /** Closes the open files, and returns all files as {@link FileJson}. */
  public List<String> finish() {
    List.copyOf(open.keySet()).forEach(this::close);
    return List.copyOf(closed);
  }

  /** Deletes the files, which must not have been handed over. */
  public void abandon() {
    List<String> unfinished = new ArrayList<>();
    for (PartitionKey key : List.copyOf(open.keySet())) {
      String location = Objects.requireNonNull(open.get(key)).location();
      try {
        close(key);
      } catch (RuntimeException e) {
        LOG.warn("Could not close an abandoned file of {}", table.name(), e);
        unfinished.add(location);
      }
    }
    try {
      closed.forEach(file -> table.io().deleteFile(FileJson.read(file, table).location()));
      unfinished.forEach(table.io()::deleteFile);
    } catch (RuntimeException e) {
      LOG.warn("Could not delete the abandoned files of {}", table.name(), e);
    }
  }

  private void closeLargeFiles() {
    long buffered = 0;
    for (Map.Entry<PartitionKey, OpenFile> entry : List.copyOf(open.entrySet())) {
      long length = entry.getValue().length();
      if (length >= targetBytes || entry.getValue().lastPosition() >= MAX_ROWS_IN_FILE) {
        close(entry.getKey());
      } else {
        buffered += Math.min(length, rowGroupBytes);
      }
    }
    if (buffered > limits.openFileBytes()) {
      close(
          Collections.max(
                  open.entrySet(), Comparator.comparingLong(entry -> entry.getValue().length()))
              .getKey());
    }
  }

  private void close(PartitionKey key) {
    DataFile file = Objects.requireNonNull(open.remove(key)).close();
    closed.add(FileJson.write(file, spec));
    onClose.accept(file);
  }

  private OpenFile create(PartitionKey key) {
    String location = table.locationProvider().newDataLocation(names.next(part));
    EncryptedOutputFile output = table.encryption().encrypt(table.io().newOutputFile(location));

    try {
      DataWriter<RowData> writer =
          ParquetFiles.writeRows(table, columns, output, spec, spec.isPartitioned() ? key : null);
      return new OpenFile(output.encryptingOutputFile().location(), columns, writer);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not create " + location, e);
    }
  }
}
