package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Finds deletes that have no version of their own. Debezium's {@code ExtractNewRecordState} makes a
 * delete from the row before it, and where the database logs only the key, it fills the other
 * columns with zeros or their defaults. Ordered by such a column, the delete loses to its row.
 */
public final class HollowDeletes {
  private static final List<String> MARKS = List.of("__deleted", "__op");

  // The transform's own fields, under its default prefix or by their usual names.
  private static final Pattern OF_THE_LOG = Pattern.compile("__.*|(.*_)?(lsn|scn|ts_[mun]s)");

  private final RowLayout layout;
  private final boolean flattened;
  private final int[] order;
  private final int[] others;

  HollowDeletes(RowShape shape, RowLayout layout) {
    this.layout = layout;
    this.flattened = isFlattened(shape);
    this.order = positions(shape, true);
    this.others = positions(shape, false);
  }

  /** The columns of the row itself by which the shape orders Debezium's flattened deletes. */
  public static List<String> unfitOrder(RowShape shape) {
    return isFlattened(shape)
        ? shape.orderBy().stream()
            .takeWhile(name -> !name.equals(SystemColumns.OFFSET.name()))
            .filter(name -> rowsOwn(shape).anyMatch(column -> column.name().equals(name)))
            .toList()
        : List.of();
  }

  /** Refuses a delete whose order is evidently filler. */
  void check(GenericRowData delete) throws BadValueException {
    for (int position : order) {
      Object value = delete.getField(position);
      if (isEpoch(value) || (flattened && isFirst(value) && hasOnlyBlanks(delete))) {
        throw new BadValueException(
                "the delete has only a placeholder here, and would lose to the row that it deletes; order a new table by _kafka_offset, or have the source send the whole row, as with REPLICA IDENTITY FULL")
            .at(layout.describe(position));
      }
    }
  }

  private boolean hasOnlyBlanks(GenericRowData delete) {
    return IntStream.of(others).allMatch(position -> isBlank(delete.getField(position)));
  }

  // A counter's default is usually 0 or 1.
  private static boolean isFirst(@Nullable Object value) {
    return isBlank(value) || (value instanceof Number number && number.longValue() == 1);
  }

  private static boolean isBlank(@Nullable Object value) {
    return value == null
        || value.equals(false)
        || isEpoch(value)
        || (value instanceof Number number && number.doubleValue() == 0)
        || (value instanceof DecimalData decimal && decimal.toBigDecimal().signum() == 0)
        || (value instanceof StringData text && text.toString().isEmpty());
  }

  private static boolean isEpoch(@Nullable Object value) {
    return value instanceof TimestampData time && time.getMillisecond() == 0;
  }

  private static int[] positions(RowShape shape, boolean ordering) {
    return rowsOwn(shape)
        .filter(column -> shape.orderBy().contains(column.name()) == ordering)
        .mapToInt(shape.columns()::indexOf)
        .toArray();
  }

  private static Stream<Column> rowsOwn(RowShape shape) {
    return shape.columns().stream()
        .filter(column -> !shape.key().contains(column.name()))
        .filter(column -> !isOfTheLog(column.name()) && !isOfTheLog(last(column.from())));
  }

  private static boolean isOfTheLog(String name) {
    return OF_THE_LOG.matcher(name.toLowerCase(Locale.ROOT)).matches();
  }

  private static boolean isFlattened(RowShape shape) {
    RowShape.DeleteWhen when = shape.deletes() == null ? null : shape.deletes().when();
    return shape.changeLog() == null && when != null && MARKS.contains(last(when.field()));
  }

  private static String last(List<String> path) {
    return path.isEmpty() ? "" : path.get(path.size() - 1);
  }
}
