package io.tidewater.jobs.expressions;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Computation.Evaluator;
import java.io.IOException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.text.ParseException;
import java.time.DateTimeException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** An expression's code for inputs of certain types. It runs without the planner. */
final class CompiledExpression implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int REMEMBERED = 2_000;

  private record Source(String sql, List<Column> inputs) {}

  /** Tables with the same expression share its code, and so the class that is made from it. */
  private static final Map<Source, CompiledExpression> RECENT = new LinkedHashMap<>();

  private final List<Column> inputs;
  private final LogicalType type;

  /** Serialized, as each thread needs a copy of its own. */
  private final byte[] evaluator;

  private CompiledExpression(String sql, List<Column> inputs) throws ExpressionException {
    SqlPlanner.Planned planned = SqlPlanner.plan(sql, inputs);
    this.inputs = inputs;
    this.type = planned.type();
    this.evaluator = new CheckedCode(sql).serialize(planned.evaluator());
  }

  static synchronized CompiledExpression of(List<SqlToken> tokens, List<Column> inputs)
      throws ExpressionException {
    String sql =
        TypedLiterals.in(tokens, inputs).stream()
            .map(SqlToken::sql)
            .collect(Collectors.joining(" "));
    Source source = new Source(sql, inputs);
    CompiledExpression compiled = RECENT.get(source);
    if (compiled == null) {
      compiled = new CompiledExpression(sql, inputs);
      RECENT.put(source, compiled);
      if (RECENT.size() > REMEMBERED) {
        RECENT.remove(RECENT.keySet().iterator().next());
      }
    }
    return compiled;
  }

  /** Makes an evaluator for one thread, whose results are values of this type. */
  Evaluator open(ColumnType result) throws ExpressionException {
    ValueConversion fit = ResultFit.of(type, result);
    if (fit == null) {
      throw new ExpressionException(
          "gives a value of type %s, but a %s is needed"
              .formatted(type.asSummaryString(), SqlTypes.name(result)),
          result == ColumnType.Simple.BOOLEAN
              ? "write a condition, such as amount >= 10"
              : "change the column's type, or CAST the value");
    }
    MethodHandle code = load();
    @Nullable ValueConversion[] toInputs =
        inputs.stream()
            .map(column -> SqlTypes.toInput(column.type()))
            .toArray(ValueConversion[]::new);
    return values -> {
      for (int i = 0; i < toInputs.length; i++) {
        ValueConversion toInput = toInputs[i];
        if (toInput != null) {
          values[i] = toInput.applyUnlessNull(values[i]);
        }
      }
      return fit.applyUnlessNull(run(code, values));
    };
  }

  private MethodHandle load() throws ExpressionException {
    ClassLoader loader = CompiledExpression.class.getClassLoader();
    try {
      ExpressionEvaluator copy = InstantiationUtil.deserializeObject(evaluator, loader);
      MethodHandle code = copy.open(new FunctionContext(null, loader, null));
      return code.asType(code.type().generic()).asSpreader(Object[].class, inputs.size());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("An expression was compiled by another version of Flink", e);
    } catch (TableException e) {
      throw PlannerFaults.explain(e);
    }
  }

  private static @Nullable Object run(MethodHandle code, @Nullable Object[] values)
      throws BadValueException {
    try {
      return (Object) code.invokeExact(values);
    } catch (Exception | StackOverflowError e) {
      throw new BadValueException("the expression failed: " + describe(e));
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** The messages of Flink's functions quote the record, so none is passed on. */
  private static String describe(Throwable thrown) {
    Throwable cause = thrown;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof ArithmeticException) {
      return String.valueOf(cause.getMessage()).matches("(?i).*(by zero|undefined).*")
          ? "division by zero"
          : "a number is too large for its type";
    } else if (cause instanceof NumberFormatException) {
      return "a value is not a number of the type that is needed";
    } else if (cause instanceof DateTimeException || cause instanceof ParseException) {
      return "a value is not a date or a time";
    } else if (cause instanceof CheckedMath.LongTextException) {
      return "a text would have more than 1,048,576 characters";
    }
    return "a function cannot take its arguments (" + cause.getClass().getSimpleName() + ")";
  }
}
