package io.tidewater.jobs.pipeline.yaml.formulas;

import io.tidewater.jobs.expressions.ExpressionException;
import io.tidewater.jobs.expressions.SqlExpression;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Computation;
import java.util.List;

/**
 * An expression, with its place in the pipeline file.
 *
 * @param option the path of the option that holds it
 * @param hasVariables whether it has text from the environment, which no message may show
 */
record WrittenFormula(
    String name, SqlExpression sql, String file, int line, String option, boolean hasVariables)
    implements Computation.Formula {
  @Override
  public String text() {
    return sql.text();
  }

  @Override
  public List<String> reads() {
    return sql.reads();
  }

  @Override
  public Computation.Evaluator open(List<Column> inputs, ColumnType result)
      throws BadValueException {
    try {
      return sql.open(inputs, result);
    } catch (ExpressionException e) {
      throw new BadValueException(
          "with the types that this record brings, the expression " + describe(e));
    }
  }

  String describe(ExpressionException fault) {
    return hasVariables
        ? "is not valid once its variables are filled in"
        : String.valueOf(fault.getMessage());
  }
}
