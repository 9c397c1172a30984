package io.tidewater.cli.scan;

import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * Which rows to print.
 *
 * @param pruning as much of that as Iceberg may use to pass over files
 */
public record RowFilter(Expression rows, Expression pruning) {
  /** Every row. */
  public static final RowFilter ALL =
      new RowFilter(Expressions.alwaysTrue(), Expressions.alwaysTrue());
}
