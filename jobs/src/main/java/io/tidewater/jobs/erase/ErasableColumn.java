package io.tidewater.jobs.erase;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import java.util.List;
import org.apache.iceberg.Table;

/** Finds the column to erase by, and refuses one that cannot serve. */
public final class ErasableColumn {
  private ErasableColumn() {}

  /** No message quotes the name, which may be a value in the wrong place. */
  public static ScalarColumn find(String name, String table, List<ScalarColumn> columns) {
    List<ScalarColumn> found =
        columns.stream()
            .filter(each -> each.name().equals(name) || each.nameToday().equals(name))
            .toList();
    if (found.size() > 1) {
      throw new InputException(
          "--column fits several columns of table %s, by the pipeline's names or by today's: %s. Use a name that only one has."
              .formatted(
                  table,
                  found.stream()
                      .map(each -> each.name() + " (today " + each.nameToday() + ")")
                      .collect(joining(", "))));
    }
    if (found.isEmpty()) {
      throw new InputException(
          "--column must be a column of table %s that holds one value, outside any list, map or variant: %s."
              .formatted(table, columns.stream().map(ScalarColumn::name).collect(joining(", "))));
    }
    return found.get(0);
  }

  /** Side topics hold records as they came, in which a computed value cannot be found. */
  public static void requireInRecords(String name, RowShape shape) {
    for (Computation.Formula formula : shape.computation().formulas()) {
      if (name.equals(formula.name()) || name.startsWith(formula.name() + ".")) {
        throw new InputException(
            "Column %s is computed, so a subject's records could not be found by it in the side topics. Erase by a column that is read from the records."
                .formatted(formula.name()));
      }
    }
  }

  /** By a column outside the key, a subject's version leaves a delete of that version. */
  public static void requireDeletesToLast(String name, RowShape shape, Table rowsTable) {
    if (shape.deletes() == null || shape.rowKey().contains(name)) {
      return;
    }
    if (shape.orderBy().contains(name) || SystemColumns.TIE_BREAKERS.contains(name)) {
      throw new InputException(
          "Column %s orders the versions of a key, so nothing could keep older versions out without holding the value. Erase by the key instead."
              .formatted(name));
    }
    if (Staging.isHolding(rowsTable)) {
      throw new TableConflictException(
          "Nothing was erased: data is staged, and discarding it would undo the deletes that keep older versions out. Run `tidewater publish` with --force or --discard first.");
    }
  }
}
