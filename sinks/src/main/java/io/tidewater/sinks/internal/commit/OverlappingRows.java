package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a row of a batch overlaps a stored one in time, marks the one with the lower version. Their
 * keys differ in the start, so no index could tell. It serves one try at a commit.
 */
final class OverlappingRows {
  /** The batch's rows are compared so many at a time. */
  private static final int ROWS_AT_ONCE = 500_000;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared as a whole.
  private record Row(long start, long end, byte[] version, String file, int position) {}

  private final LiveFiles head;
  private final Schema columns;
  private final int start;
  private final int end;
  private final KeyEncoder groups;
  private final KeyEncoder versions;
  private final Map<String, RoaringBitmap> marks;
  private final Map<String, RoaringBitmap> losers = new HashMap<>();
  private final Map<ByteBuffer, NavigableMap<Long, Row>> own = new HashMap<>();
  private long from = Long.MAX_VALUE;
  private long to = Long.MIN_VALUE;
  private int waiting;

  /** The rows that are marked already count as gone. */
  OverlappingRows(
      SinkLayout layout,
      SinkLayout.Interval interval,
      LiveFiles head,
      Map<String, RoaringBitmap> marks) {
    List<NestedField> fields = new ArrayList<>(layout.identity().columns());
    fields.add(layout.rows().columns().get(SinkLayout.position(layout.rows(), interval.end())));
    this.head = head;
    this.marks = marks;
    this.columns = new Schema(fields);
    this.start = SinkLayout.position(columns, interval.start());
    this.end = fields.size() - 1;
    this.groups =
        new KeyEncoder(
            columns, layout.key().stream().filter(name -> !name.equals(interval.start())).toList());
    this.versions = new KeyEncoder(columns, layout.orderBy());
  }

  /** The marks, with those added that a batch of these files needs. */
  Map<String, RoaringBitmap> addFor(List<DataFile> files) {
    if (head.all().isEmpty()) {
      return marks;
    }
    files.forEach(file -> read(file, PositionDeleteIndex.empty(), this::keep));
    compare();
    Map<String, RoaringBitmap> all = new HashMap<>(marks);
    losers.forEach(
        (file, rows) -> all.merge(file, rows, (one, other) -> RoaringBitmap.or(one, other)));
    return all;
  }

  private void keep(ByteBuffer group, Row row) {
    own.computeIfAbsent(group, unused -> new TreeMap<>()).put(row.start, row);
    from = Math.min(from, row.start);
    to = Math.max(to, row.end);
    if (++waiting == ROWS_AT_ONCE) {
      compare();
    }
  }

  private void compare() {
    if (waiting == 0) {
      return;
    }
    Table table = SinkTables.asOf(head.table(), head.mark().id());
    Expression filter =
        Expressions.and(
            Expressions.lessThan(nameIn(table, start), to),
            Expressions.greaterThan(nameIn(table, end), from));
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      for (FileScanTask task : tasks) {
        read(task.file(), LiveFiles.readDeleted(table, task.file(), task.deletes()), this::settle);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    own.clear();
    from = Long.MAX_VALUE;
    to = Long.MIN_VALUE;
    waiting = 0;
  }

  private void settle(ByteBuffer group, Row stored) {
    NavigableMap<Long, Row> ofGroup = own.get(group);
    if (ofGroup == null) {
      return;
    }
    for (Row row : ofGroup.headMap(stored.end, false).descendingMap().values()) {
      if (row.end <= stored.start) {
        return;
      }
      Row loser = Arrays.compareUnsigned(row.version, stored.version) > 0 ? stored : row;
      losers.computeIfAbsent(loser.file, unused -> new RoaringBitmap()).add(loser.position);
    }
  }

  private void read(DataFile file, PositionDeleteIndex deleted, BiConsumer<ByteBuffer, Row> rows) {
    RoaringBitmap marked = marks.getOrDefault(file.location(), new RoaringBitmap());
    new ColumnReader(head.table(), columns)
        .read(
            file,
            deleted,
            (row, position) -> {
              if (!marked.contains(position) && !row.isNullAt(start) && !row.isNullAt(end)) {
                rows.accept(
                    ByteBuffer.wrap(groups.encode(row)),
                    new Row(
                        micros(row, start),
                        micros(row, end),
                        versions.encode(row),
                        file.location(),
                        position));
              }
            });
  }

  private String nameIn(Table table, int position) {
    return table.schema().findColumnName(columns.columns().get(position).fieldId());
  }

  private static long micros(RowData row, int position) {
    return DateTimeUtil.microsFromInstant(row.getTimestamp(position, 6).toInstant());
  }
}
