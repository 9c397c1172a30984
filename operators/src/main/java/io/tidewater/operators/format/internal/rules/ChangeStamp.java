package io.tidewater.operators.format.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;

/** Makes a row or a delete into one of a history's changes. */
final class ChangeStamp {
  private static final TimestampData LONG_AGO = TimestampData.fromEpochMillis(0);
  private static final StringData SET = text("set");
  private static final StringData DELETE = text("delete");
  private static final StringData TOMBSTONE = text("tombstone");
  private static final StringData SNAPSHOT = text("snapshot");
  private static final StringData OP_DELETE = text("d");
  private static final StringData OP_READ = text("r");

  private final int kind;
  private final int eventTime;
  private final int op;
  private final int committedAt;
  private final int sentAt;
  private final int[] unusedByDeletes;

  ChangeStamp(RowShape shape, RowLayout layout) {
    List<Column> columns = shape.rowColumns();
    this.kind = columns.indexOf(SystemColumns.CHANGE);
    this.eventTime = layout.eventTime;
    this.op = shape.changeLog() == null ? -1 : columns.indexOf(SystemColumns.SOURCE_OP);
    this.committedAt =
        shape.changeLog() == null ? -1 : columns.indexOf(SystemColumns.SOURCE_TIMESTAMP);
    this.sentAt = columns.indexOf(SystemColumns.TIMESTAMP);
    this.unusedByDeletes =
        IntStream.range(0, kind)
            .filter(
                position ->
                    position != eventTime
                        && IntStream.concat(IntStream.of(layout.key), IntStream.of(layout.orderBy))
                            .noneMatch(used -> used == position))
            .toArray();
  }

  void apply(GenericRowData row) {
    boolean isDelete = row.getRowKind() == RowKind.DELETE;
    boolean isRead = op >= 0 && OP_READ.equals(row.getField(op));
    TimestampData time = timeOf(row, isRead);
    // Kafka's tombstone has no commit time, and was sent some time after its delete.
    StringData deleted =
        op >= 0 && row.isNullAt(committedAt) && row.isNullAt(eventTime) ? TOMBSTONE : DELETE;
    row.setField(kind, isDelete ? deleted : isRead && eventTime == committedAt ? SNAPSHOT : SET);
    row.setField(
        kind + 1,
        TimestampData.fromEpochMillis(
            time.getMillisecond(), time.getNanoOfMillisecond() / 1000 * 1000));
    if (isDelete) {
      row.setRowKind(RowKind.INSERT);
      // Or else erasing one of those values would undo the delete.
      IntStream.of(unusedByDeletes).forEach(position -> row.setField(position, null));
    }
  }

  private TimestampData timeOf(GenericRowData row, boolean isRead) {
    TimestampData own = (TimestampData) row.getField(eventTime);
    TimestampData commit = op < 0 ? null : (TimestampData) row.getField(committedAt);
    // A database's delete has only the old row's time, which a coarser commit time may be before.
    if (commit != null
        && (own == null || (OP_DELETE.equals(row.getField(op)) && commit.compareTo(own) > 0))) {
      return commit;
    }
    if (own != null) {
      return own;
    }
    return !isRead && row.getField(sentAt) instanceof TimestampData sent ? sent : LONG_AGO;
  }

  // Rows share these across threads, so they must not be left to materialise lazily.
  private static StringData text(String text) {
    return StringData.fromBytes(text.getBytes(UTF_8));
  }
}
