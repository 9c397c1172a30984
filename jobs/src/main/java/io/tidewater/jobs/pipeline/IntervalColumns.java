package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.History;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The columns of a history's table. */
public final class IntervalColumns {
  /** Those of an interval, in their order. */
  public static final List<Column> INTERVAL =
      List.of(
          Column.of(History.VALID_FROM, Simple.TIMESTAMPTZ),
          Column.of(History.VALID_TO, Simple.TIMESTAMPTZ),
          Column.of(History.IS_CURRENT, Simple.BOOLEAN));

  private IntervalColumns() {}

  /** For changes of this shape: the user's columns, the interval, and what the decoder adds. */
  public static List<Column> of(RowShape changes) {
    List<Column> columns = new ArrayList<>(changes.rowColumns());
    columns.removeAll(SystemColumns.HISTORY);
    columns.addAll(changes.columns().size(), INTERVAL);
    return columns;
  }

  /** The columns that identify an interval. */
  public static List<String> key(RowShape changes) {
    return Stream.concat(changes.key().stream(), Stream.of(History.VALID_FROM)).toList();
  }

  /** The columns that open no interval unless {@code history.track} names them. */
  public static List<String> untracked(RowShape changes) {
    return Stream.of(
            changes.withColumns(List.of()).rowColumns().stream().map(Column::name),
            Stream.of(SystemColumns.EXTRA.name(), changes.eventTime()),
            changes.orderBy().stream())
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  /** Whether a history or its changes have a column of this name for themselves. */
  public static boolean isTaken(String name) {
    return Stream.concat(INTERVAL.stream(), SystemColumns.HISTORY.stream())
        .anyMatch(column -> column.name().equalsIgnoreCase(name));
  }

  /**
   * A database's delete has only its commit time, which can be after the own time of a row that was
   * inserted again.
   */
  public static boolean deletesYield(RowShape changes) {
    return changes.changeLog() != null
        && !changes.eventTime().equals(SystemColumns.SOURCE_TIMESTAMP.name());
  }
}
