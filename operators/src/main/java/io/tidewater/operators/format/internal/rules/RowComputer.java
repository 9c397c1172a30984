package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Computation.Evaluator;
import io.tidewater.operators.decode.Computation.Formula;
import io.tidewater.operators.decode.RowShape;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Applies a shape's {@link Computation} to its rows. The filter comes first, so a record that it
 * leaves out cannot fail in another formula. An instance serves one thread.
 *
 * <p>Its methods take the positions of the values that a change left out as unchanged, and add the
 * computed columns that are therefore unchanged too.
 */
final class RowComputer {
  private static final int NO_COLUMN = -1;

  private final class Step {
    final String name;
    final int target;
    final int[] inputs;
    final @Nullable Object[] values;
    final Evaluator evaluator;

    Step(Formula formula, int target) {
      this.name = formula.name();
      this.target = target;
      this.inputs = formula.reads().stream().mapToInt(layout::position).toArray();
      this.values = new Object[inputs.length];
      this.evaluator =
          open(
              formula,
              IntStream.of(inputs).mapToObj(layout::column).toList(),
              target == NO_COLUMN ? Simple.BOOLEAN : layout.column(target).type());
    }

    @Nullable Object evaluate(GenericRowData row) throws BadValueException {
      for (int i = 0; i < inputs.length; i++) {
        values[i] = row.getField(inputs[i]);
      }
      try {
        return evaluator.evaluate(values);
      } catch (BadValueException e) {
        throw e.at(name);
      }
    }

    /** Whether its result is that of the previous version. */
    boolean isUnchanged(List<Integer> unchanged) throws BadValueException {
      IntPredicate isKey = input -> IntStream.of(layout.key).anyMatch(key -> key == input);
      if (IntStream.of(inputs).anyMatch(unchanged::contains)
          && IntStream.of(inputs).allMatch(isKey.or(unchanged::contains))) {
        return true;
      }
      requireInputs(unchanged);
      return false;
    }

    void requireInputs(List<Integer> unchanged) throws BadValueException {
      for (int input : inputs) {
        if (unchanged.contains(input)) {
          throw new BadValueException(
                  "it needs "
                      + layout.describe(input)
                      + ", which the database left out as unchanged; set REPLICA IDENTITY FULL on the source table")
              .at(name);
        }
      }
    }
  }

  private final RowLayout layout;
  private final @Nullable Step filter;
  private final Step[] beforeFilter;
  private final Step[] afterFilter;
  private final Step[] identifying;

  RowComputer(RowShape shape, RowLayout layout) {
    Computation computation = shape.computation();
    Formula where = computation.where();
    this.layout = layout;
    this.filter = where == null ? null : new Step(where, NO_COLUMN);
    List<Step> steps =
        computation.formulas().stream()
            .map(formula -> new Step(formula, layout.position(formula.name())))
            .toList();
    Set<String> early = computation.filterInputs();
    Set<String> identity =
        computation.withInputs(
            Stream.concat(shape.orderBy().stream(), Stream.of(shape.eventTime())).toList());
    this.beforeFilter =
        steps.stream().filter(step -> early.contains(step.name)).toArray(Step[]::new);
    this.afterFilter =
        steps.stream().filter(step -> !early.contains(step.name)).toArray(Step[]::new);
    this.identifying =
        steps.stream().filter(step -> identity.contains(step.name)).toArray(Step[]::new);
  }

  /** What the filter says of the row: true, false, or null if that is unknown. */
  @Nullable Boolean verdict(GenericRowData row, List<Integer> unchanged) throws BadValueException {
    if (filter == null) {
      return true;
    }
    run(beforeFilter, row, unchanged);
    if (!unchanged.isEmpty()) {
      filter.requireInputs(unchanged);
    }
    return (Boolean) filter.evaluate(row);
  }

  /** Fills the remaining columns of a row that has had its {@link #verdict}. */
  void fill(GenericRowData row, List<Integer> unchanged) throws BadValueException {
    run(afterFilter, row, unchanged);
  }

  /** Fills only what a delete needs: its version and its event time. */
  void fillVersion(GenericRowData row, List<Integer> unchanged) throws BadValueException {
    run(identifying, row, unchanged);
  }

  private static void run(Step[] steps, GenericRowData row, List<Integer> unchanged)
      throws BadValueException {
    for (Step step : steps) {
      if (unchanged.isEmpty() || !step.isUnchanged(unchanged)) {
        row.setField(step.target, step.evaluate(row));
      } else {
        unchanged.add(step.target);
      }
    }
  }

  /** A record may bring a wider type, which the formula cannot take. Only such records fail. */
  private static Evaluator open(Formula formula, List<Column> inputs, ColumnType result) {
    try {
      return formula.open(inputs, result);
    } catch (BadValueException e) {
      return values -> {
        throw e;
      };
    }
  }
}
