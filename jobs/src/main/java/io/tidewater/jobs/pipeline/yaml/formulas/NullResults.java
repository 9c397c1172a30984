package io.tidewater.jobs.pipeline.yaml.formulas;

import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.rules.CarriedColumns;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * With partial updates, a computed column is null until a record has carried its input. That is
 * right only if its expression gives null for null.
 */
final class NullResults {
  private NullResults() {}

  /**
   * Tries each expression on nulls. Where the outcome depends on the key, decoding checks it.
   *
   * @param evaluators by the name of their column
   * @throws InvalidPipelineException with every expression that has a value then
   */
  static void require(RowShape shape, Map<String, Computation.Evaluator> evaluators) {
    CarriedColumns carried = new CarriedColumns(shape);
    Map<String, @Nullable Object> values = new HashMap<>();
    Problems problems = null;
    for (Computation.Formula formula : shape.computation().formulas()) {
      WrittenFormula written = (WrittenFormula) formula;
      String name = formula.name();
      Object value =
          resultOf(
              Objects.requireNonNull(evaluators.get(name)),
              formula.reads().stream().map(values::get).toArray());
      values.put(name, value);
      Set<String> optional = carried.inputsOf(name);
      optional.removeIf(carried::isAlwaysCarried);

      boolean isStored = shape.columns().stream().anyMatch(column -> column.name().equals(name));
      if (value != null && isStored && !optional.isEmpty()) {
        problems = problems == null ? new Problems(written.file(), "") : problems;
        problems.add(
            written.line(),
            "%s has a value while %s is null, but with upsert.partial it stays null until a record has that column"
                .formatted(written.option(), Value.quote(optional.iterator().next())),
            "make it null for a null, or compute it in your queries");
      }
    }
    if (problems != null) {
      problems.throwIfAny();
    }
  }

  /** A record that the expression fails on is a dead letter, and so stores nothing wrong. */
  private static @Nullable Object resultOf(
      Computation.Evaluator evaluator, @Nullable Object[] inputs) {
    try {
      return evaluator.evaluate(inputs);
    } catch (BadValueException e) {
      return null;
    }
  }
}
