package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The timestamp column by which the state of a view keeps only some of a table's rows. */
public record TimeColumn(NestedField field) implements Serializable {
  private static final int PRECISION = 6;

  /** The time of a row that has the column at this position. */
  public static long timeOf(RowData row, int position) {
    return row.isNullAt(position)
        ? TimeRanges.NULL_TIME
        : row.getTimestamp(position, PRECISION).getMillisecond();
  }

  /** False only if the file's statistics show that it has no row at these times. */
  boolean mayMeet(DataFile file, TimeRanges times) {
    return (times.has(TimeRanges.NULL_TIME) && mayHaveNull(file))
        || times.meets(
            bound(file.lowerBounds(), TimeRanges.NULL_TIME + 1),
            bound(file.upperBounds(), Long.MAX_VALUE));
  }

  /** The latest time that the statistics show. */
  OptionalLong latestIn(LiveFiles files) {
    return files.all().stream()
        .mapToLong(file -> bound(file.upperBounds(), TimeRanges.NULL_TIME))
        .filter(time -> time != TimeRanges.NULL_TIME)
        .max();
  }

  /**
   * Passes on the times of the rows that were appended after a snapshot, and returns false if rows
   * may also have been removed. Of a file whose times lie within the span, it gives the two ends.
   */
  boolean readAppended(LiveFiles now, long since, long span, LongConsumer times) {
    Table table = now.table();
    List<DataFile> appended = new ArrayList<>();
    long id = now.mark().id();
    while (id != since) {
      Snapshot snapshot = table.snapshot(id);
      if (snapshot == null) {
        return false;
      }
      if (!DataOperations.REPLACE.equals(snapshot.operation())) {
        SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(snapshot).build();
        if (Stream.of(
                changes.removedDataFiles(),
                changes.addedDeleteFiles(),
                changes.removedDeleteFiles())
            .anyMatch(files -> files.iterator().hasNext())) {
          return false;
        }
        changes.addedDataFiles().forEach(appended::add);
      }
      // The first snapshot has no parent, but with some engines nor has the oldest that is left.
      if (snapshot.parentId() == null && snapshot.sequenceNumber() != 1) {
        return false;
      }
      id = Objects.requireNonNullElse(snapshot.parentId(), SnapshotMark.EMPTY.id());
    }
    appended.forEach(file -> read(table, file, span, times));
    return true;
  }

  private void read(Table table, DataFile file, long span, LongConsumer times) {
    long first = bound(file.lowerBounds(), TimeRanges.NULL_TIME);
    long last = bound(file.upperBounds(), Long.MAX_VALUE);
    if (!mayHaveNull(file) && last - span <= first) {
      times.accept(first);
      times.accept(last);
    } else {
      new ColumnReader(table, new Schema(field))
          .read(file, PositionDeleteIndex.empty(), (row, position) -> times.accept(timeOf(row, 0)));
    }
  }

  private boolean mayHaveNull(DataFile file) {
    Map<Integer, Long> nulls = file.nullValueCounts();
    return field.isOptional() && (nulls == null || !Objects.equals(nulls.get(field.fieldId()), 0L));
  }

  private long bound(@Nullable Map<Integer, ByteBuffer> bounds, long otherwise) {
    ByteBuffer bound = bounds == null ? null : bounds.get(field.fieldId());
    if (bound == null) {
      return otherwise;
    }
    long units = Conversions.fromByteBuffer(field.type(), bound);
    return Math.floorDiv(
        units, field.type().typeId() == Type.TypeID.TIMESTAMP_NANO ? 1_000_000 : 1000);
  }
}
