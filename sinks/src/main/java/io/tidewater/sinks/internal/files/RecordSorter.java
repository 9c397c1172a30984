package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.RandomIds;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.SortedMerge;
import org.jspecify.annotations.Nullable;

/** Sorts records in bounded memory, through sorted runs on local disk. */
public final class RecordSorter implements AutoCloseable {
  private static final long MAX_RUN_BYTES = 128 << 20;
  private static final String ROW_GROUP_BYTES = Integer.toString(1 << 20);
  private static final int BYTES_AROUND_VALUE = 48;

  private final Schema spilt;
  private final Comparator<Record> order;
  private final Path scratch;
  private final long runBytes;
  private final List<Record> buffer = new ArrayList<>();
  private final List<Path> runs = new ArrayList<>();
  private long bytes;

  public RecordSorter(Schema columns, SortOrder sortOrder, Path scratch) {
    this(
        columns,
        sortOrder,
        scratch,
        Math.min(MAX_RUN_BYTES, Runtime.getRuntime().maxMemory() / 16));
  }

  public RecordSorter(Schema columns, SortOrder sortOrder, Path scratch, long runBytes) {
    this.runBytes = runBytes;
    // Under their own ids, the reader would take some columns for its metadata.
    this.spilt = TypeUtil.assignIncreasingFreshIds(columns);
    this.scratch = scratch;
    Comparator<StructLike> comparator = SortOrderComparators.forSchema(columns, sortOrder);
    InternalRecordWrapper left = new InternalRecordWrapper(columns.asStruct());
    InternalRecordWrapper right = new InternalRecordWrapper(columns.asStruct());
    this.order = (one, other) -> comparator.compare(left.wrap(one), right.wrap(other));
  }

  public void add(Record record) throws IOException {
    buffer.add(record);
    bytes += sizeOf(record);
    if (bytes >= runBytes) {
      spill();
    }
  }

  public void drain(Consumer<Record> consumer) throws IOException {
    buffer.sort(order);
    List<CloseableIterable<Record>> sorted =
        new ArrayList<>(List.of(CloseableIterable.withNoopClose(buffer)));
    for (Path run : runs) {
      sorted.add(
          Parquet.read(org.apache.iceberg.Files.localInput(run.toFile()))
              .project(spilt)
              .createReaderFunc(stored -> GenericParquetReaders.buildReader(spilt, stored))
              .build());
    }
    try (SortedMerge<Record> merged = new SortedMerge<>(order, sorted)) {
      merged.forEach(consumer);
    }
  }

  @Override
  public void close() throws IOException {
    for (Path run : runs) {
      Files.deleteIfExists(run);
    }
  }

  private void spill() throws IOException {
    Path run = Files.createDirectories(scratch).resolve("sort-" + RandomIds.next());
    runs.add(run);
    buffer.sort(order);
    try (FileAppender<Record> appender =
        Parquet.write(org.apache.iceberg.Files.localOutput(run.toFile()))
            .schema(FileColumns.of(spilt))
            .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, ROW_GROUP_BYTES)
            .set(TableProperties.PARQUET_COMPRESSION, "zstd")
            .createWriterFunc(GenericParquetWriter::create)
            .build()) {
      appender.addAll(buffer);
    }
    buffer.clear();
    bytes = 0;
  }

  private static long sizeOf(@Nullable Object value) {
    long size = value == null ? Long.BYTES : BYTES_AROUND_VALUE;
    if (value instanceof CharSequence text) {
      size += 2L * text.length();
    } else if (value instanceof ByteBuffer binary) {
      size += binary.capacity();
    } else if (value instanceof byte[] fixed) {
      size += fixed.length;
    } else if (value instanceof Record record) {
      for (int i = 0; i < record.size(); i++) {
        size += sizeOf(record.get(i));
      }
    } else if (value instanceof Collection<?> elements) {
      size += elements.stream().mapToLong(RecordSorter::sizeOf).sum();
    } else if (value instanceof Map<?, ?> map) {
      size += sizeOf(map.keySet()) + sizeOf(map.values());
    }
    return size;
  }
}
