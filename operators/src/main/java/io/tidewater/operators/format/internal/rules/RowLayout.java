package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.Collection;
import java.util.List;

/** Where the columns that a shape names are in its rows. */
final class RowLayout {
  final int[] key;
  final int[] orderBy;
  final int[] required;
  final int eventTime;
  final int userColumns;

  /** The user's columns, less those at their end that only expressions read. */
  final int storedColumns;

  final int firstKafkaColumn;

  private final List<Column> columns;
  private final Computation computation;

  RowLayout(RowShape shape) {
    this.columns = shape.rowColumns();
    this.userColumns = shape.columns().size();
    this.computation = shape.computation();
    this.storedColumns = userColumns - computation.unstored().size();
    this.firstKafkaColumn = columns.size() - SystemColumns.KAFKA.size();
    this.key = comparable(positions(shape.key()));
    this.orderBy = comparable(positions(shape.orderBy()));
    // A history's own columns are filled after the checks.
    this.required =
        positions(
            shape.required().stream()
                .filter(
                    name ->
                        !shape.keepsEveryChange()
                            || !SystemColumns.HISTORY.contains(columns.get(position(name))))
                .sorted()
                .toList());
    this.eventTime = position(shape.eventTime());
    if (!columns.get(eventTime).type().isTimestamp()) {
      throw new IllegalArgumentException(
          "The event-time column is not a timestamp: " + shape.eventTime());
    }
    if (shape.deletes() != null && key.length == 0) {
      throw new IllegalArgumentException("Deletes need a key");
    }
  }

  boolean isComputed(int position) {
    return computation.computes(columns.get(position).name());
  }

  Column column(int position) {
    return columns.get(position);
  }

  /** The column's name, and the field that it is read from if that is another. */
  String describe(int position) {
    Column column = columns.get(position);
    String field = RecordPart.describe(column.from());
    return field.equals(column.name()) ? field : column.name() + " (from " + field + ")";
  }

  private int[] comparable(int[] positions) {
    for (int position : positions) {
      if (column(position).type().isNested()) {
        throw new IllegalArgumentException(
            "A key or order-by column cannot be nested: " + column(position).name());
      }
    }
    return positions;
  }

  private int[] positions(Collection<String> names) {
    return names.stream().mapToInt(this::position).toArray();
  }

  int position(String name) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(name)) {
        return i;
      }
    }
    throw new IllegalArgumentException("There is no column " + name);
  }
}
