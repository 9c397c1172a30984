package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.RandomIds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;

/**
 * Records in order, on local disk. A long run has several files, because Parquet's writer keeps two
 * values of each row group until its file is closed, and large rows are a group each.
 */
final class SortedRun {
  private static final int ROW_GROUP_BYTES = 1 << 20;

  private final Schema columns;
  private final Path scratch;
  private final long fileBytes;
  private final List<Path> files = new ArrayList<>();
  private long largestRecord;

  SortedRun(Schema columns, Path scratch, long fileBytes) {
    this.columns = columns;
    this.scratch = scratch;
    this.fileBytes = fileBytes;
  }

  void write(Iterator<Record> records) throws IOException {
    while (records.hasNext()) {
      try (FileAppender<Record> appender = newFile()) {
        for (long bytes = 0; bytes < fileBytes && records.hasNext(); ) {
          Record record = records.next();
          long size = RecordSorter.sizeOf(record);
          bytes += size;
          largestRecord = Math.max(largestRecord, size);
          appender.add(record);
        }
      }
    }
  }

  /** A reader holds a row group, its pages once more without compression, and a record. */
  long bytesToRead() {
    return 2 * (ROW_GROUP_BYTES + largestRecord);
  }

  CloseableIterable<Record> read() {
    // Made one by one, since a reader keeps its last row group after it is closed.
    return CloseableIterable.concat(() -> files.stream().map(this::read).iterator());
  }

  void delete() throws IOException {
    for (Path file : files) {
      Files.deleteIfExists(file);
    }
  }

  private CloseableIterable<Record> read(Path file) {
    return Parquet.read(org.apache.iceberg.Files.localInput(file.toFile()))
        .project(columns)
        .createReaderFunc(stored -> GenericParquetReaders.buildReader(columns, stored))
        .build();
  }

  private FileAppender<Record> newFile() throws IOException {
    Path file = Files.createDirectories(scratch).resolve("sort-" + RandomIds.next());
    files.add(file);
    return Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
        .schema(FileColumns.of(columns))
        .setAll(WriteBuffers.settings(1, ROW_GROUP_BYTES))
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_TRACK_UNCOMPRESSED, "true")
        .set(TableProperties.PARQUET_COMPRESSION, "zstd")
        .createWriterFunc(GenericParquetWriter::create)
        .build();
  }
}
