package io.tidewater.cli.scan;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.expressions.ExpressionException;
import io.tidewater.jobs.expressions.ScanCondition;
import io.tidewater.jobs.table.columns.StoredTypes;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** Which rows to print. */
public final class RowFilter {
  /** Every row. */
  public static final RowFilter ALL =
      new RowFilter(new ScanCondition(List.of(), values -> true, Expressions.alwaysTrue()));

  private final ScanCondition condition;

  private RowFilter(ScanCondition condition) {
    this.condition = condition;
  }

  /** Throws a {@code CommandException} that says what is wrong with the condition. */
  public static RowFilter of(String condition, Schema table) {
    List<Column> columns =
        StoredTypes.readable(table).fields().stream()
            .map(field -> Column.of(field.name(), field.type()))
            .toList();
    try {
      return new RowFilter(ScanCondition.of(condition, columns));
    } catch (ExpressionException e) {
      throw CommandException.badUsage(
          "--where %s; %s.%nFor columns, the table has %s."
              .formatted(
                  e.getMessage(),
                  e.remedy(),
                  columns.stream().map(Column::name).collect(Collectors.joining(", "))));
    }
  }

  /** As much of it as Iceberg may use to pass over files. */
  Expression pruning() {
    return condition.pruning();
  }

  boolean matches(Record row) {
    @Nullable Object[] values =
        condition.inputs().stream()
            .map(column -> RowValues.of(row.getField(column.name()), column.type()))
            .toArray();
    try {
      return Boolean.TRUE.equals(condition.evaluator().evaluate(values));
    } catch (BadValueException e) {
      throw CommandException.failed(
          "--where cannot be applied to a row, as " + e.reason() + ".", e);
    }
  }
}
