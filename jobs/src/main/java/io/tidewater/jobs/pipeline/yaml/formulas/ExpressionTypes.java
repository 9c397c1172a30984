package io.tidewater.jobs.pipeline.yaml.formulas;

import io.tidewater.jobs.expressions.ExpressionException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RowShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Type-checks a pipeline's expressions. That loads Flink's planner and takes seconds, so it is left
 * to the commands that decode records, and to {@code check}.
 */
public final class ExpressionTypes {
  private ExpressionTypes() {}

  /** Does nothing while the columns have yet to come from the input. */
  public static void check(Pipeline pipeline) {
    if (pipeline.target().evolution().columns() != Pipeline.ColumnOrigin.AWAITED) {
      check(pipeline.target().rows());
    }
  }

  /**
   * As {@link #check}, for each pipeline of one file whose columns are known, with the mistakes of
   * all.
   */
  public static void checkAll(List<Pipeline> pipelines) {
    Problems problems = null;
    for (Pipeline pipeline : pipelines) {
      try {
        if (pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE) {
          check(pipeline.target().rows());
        }
      } catch (InvalidPipelineException e) {
        for (Problem found : e.problems()) {
          problems = problems == null ? new Problems(found.file(), "") : problems;
          problems.add(found.line(), found.cause(), found.suggestion());
        }
      }
    }
    if (problems != null) {
      problems.throwIfAny();
    }
  }

  /**
   * Compiles the expressions for these columns, which must be known.
   *
   * @throws InvalidPipelineException with every expression that does not suit them
   */
  public static void check(RowShape shape) {
    Computation computation = shape.computation();
    Map<String, Column> columns = new HashMap<>();
    shape
        .withColumns(shape.columnsAndUnstored())
        .rowColumns()
        .forEach(column -> columns.put(column.name(), column));
    Problems problems = null;
    Map<String, Computation.Evaluator> evaluators = new HashMap<>();
    for (Computation.Formula formula : computation.expressions()) {
      WrittenFormula written = (WrittenFormula) formula;
      ColumnType result =
          formula.equals(computation.where())
              ? ColumnType.Simple.BOOLEAN
              : Objects.requireNonNull(columns.get(formula.name())).type();
      try {
        evaluators.putIfAbsent(
            formula.name(),
            written.sql().open(formula.reads().stream().map(columns::get).toList(), result));
      } catch (ExpressionException e) {
        problems = problems == null ? new Problems(written.file(), "") : problems;
        problems.add(written.line(), written.option() + " " + written.describe(e), e.remedy());
      }
    }
    if (problems != null) {
      problems.throwIfAny();
    }
    if (shape.isPartial()) {
      NullResults.require(shape, evaluators);
    }
  }
}
