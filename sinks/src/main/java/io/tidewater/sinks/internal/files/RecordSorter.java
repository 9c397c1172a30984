package io.tidewater.sinks.internal.files;

import java.io.IOException;
import java.nio.ByteBuffer;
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
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.SortedMerge;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/** Sorts records in bounded memory, through sorted runs on local disk. */
public final class RecordSorter implements AutoCloseable {
  private static final long MAX_RUN_BYTES = 128 << 20;
  private static final int BYTES_AROUND_VALUE = 48;

  private final Schema spilt;
  private final Comparator<Record> order;
  private final Path scratch;
  private final long runBytes;
  private final List<Record> buffer = new ArrayList<>();
  private final List<SortedRun> runs = new ArrayList<>();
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
    if (runs.isEmpty()) {
      buffer.sort(order);
      buffer.forEach(consumer);
      return;
    }
    spill();
    for (List<SortedRun> some = readableTogether();
        some.size() < runs.size();
        some = readableTogether()) {
      try (SortedMerge<Record> merged = merge(some)) {
        newRun().write(merged.iterator());
      }
      for (SortedRun run : some) {
        run.delete();
        runs.remove(run);
      }
    }
    try (SortedMerge<Record> merged = merge(runs)) {
      merged.forEach(consumer);
    }
  }

  @Override
  public void close() throws IOException {
    for (SortedRun run : runs) {
      run.delete();
    }
  }

  private void spill() throws IOException {
    if (!buffer.isEmpty()) {
      buffer.sort(order);
      newRun().write(buffer.iterator());
      buffer.clear();
      bytes = 0;
    }
  }

  private SortedRun newRun() {
    SortedRun run = new SortedRun(spilt, scratch, runBytes);
    runs.add(run);
    return run;
  }

  /** The oldest runs, as many as fit in the memory that the buffer had, but at least two. */
  private List<SortedRun> readableTogether() {
    List<SortedRun> some = new ArrayList<>();
    long needed = 0;
    for (SortedRun run : runs) {
      needed += run.bytesToRead();
      if (some.size() >= 2 && needed > runBytes) {
        break;
      }
      some.add(run);
    }
    return some;
  }

  private SortedMerge<Record> merge(List<SortedRun> some) {
    return new SortedMerge<>(order, some.stream().map(SortedRun::read).toList());
  }

  /** Roughly what a value takes of the heap. */
  static long sizeOf(@Nullable Object value) {
    long size = value == null ? Long.BYTES : BYTES_AROUND_VALUE;
    if (value instanceof CharSequence text) {
      size += 2L * text.length();
    } else if (value instanceof ByteBuffer binary) {
      size += binary.capacity();
    } else if (value instanceof byte[] fixed) {
      size += fixed.length;
    } else if (value instanceof Variant variant) {
      size += variant.metadata().sizeInBytes() + (long) variant.value().sizeInBytes();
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
