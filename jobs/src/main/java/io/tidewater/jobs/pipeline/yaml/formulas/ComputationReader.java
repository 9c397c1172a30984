package io.tidewater.jobs.pipeline.yaml.formulas;

import io.tidewater.jobs.expressions.ExpressionException;
import io.tidewater.jobs.expressions.SqlExpression;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Computation.Formula;
import io.tidewater.operators.decode.RowShape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Reads the filter and the computed columns, and checks what they read and where they are used. */
public record ComputationReader(Options options, Columns columns) {
  private static final String FILTER = "where";
  private static final String EXAMPLE = "for example: \"cents * 0.01\"";

  /** The same shape with its computation. The columns must have had their privacy applied. */
  public RowShape addTo(RowShape shape) {
    Formula where = options.stated(Option.WHERE).flatMap(value -> read(FILTER, value)).orElse(null);
    Map<String, Formula> unsorted = new LinkedHashMap<>();
    columns
        .expressions()
        .forEach(
            (name, value) -> {
              checkUse(name, value, shape);
              read(name, value).ifPresent(formula -> unsorted.put(name, formula));
            });
    return shape.computing(new Computation(where, inOrder(unsorted), columns.unstored()));
  }

  private Optional<Formula> read(String name, Value value) {
    String text = value.text(EXAMPLE).orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    try {
      SqlExpression sql =
          new SqlExpression(
              text,
              column ->
                  columns.isDeclared(column)
                      || columns.isImplicit(column)
                      || columns.isPrivate(column));
      for (String column : sql.reads()) {
        if (columns.isPrivate(column)) {
          value.reject(
              "reads " + Value.quote(column) + ", which is private",
              "an expression cannot read what privacy.drop or privacy.tokenize names");
        }
      }
      boolean hasVariables =
          value.content() instanceof Value.Text written && !written.shown().equals(text);
      return Optional.of(
          new WrittenFormula(
              name, sql, value.problems().file(), value.line(), value.path(), hasVariables));
    } catch (ExpressionException e) {
      value.reject(String.valueOf(e.getMessage()), e.remedy());
      return Optional.empty();
    }
  }

  private void checkUse(String name, Value value, RowShape shape) {
    if (columns.isPrivate(name)) {
      value.reject(
          "fills a private column from fields that stay in clear",
          "name those fields in privacy, and not this column");
    } else if (shape.deletes() != null && shape.key().contains(name)) {
      value.reject(
          "computes a key column, but a delete may have nothing to compute it from",
          "make the columns that it reads the key");
    } else if (shape.deletes() != null
        && shape.changeLog() != null
        && shape.orderBy().contains(name)) {
      value.reject(
          "computes an order-by column, but a database's delete may have nothing to compute it from",
          "leave order-by out, or name a column of the source");
    }
  }

  /** Each after the computed columns that it reads. */
  private List<Formula> inOrder(Map<String, Formula> waiting) {
    List<Formula> sorted = new ArrayList<>();
    while (!waiting.isEmpty()) {
      List<Formula> ready =
          waiting.values().stream()
              .filter(formula -> formula.reads().stream().noneMatch(waiting::containsKey))
              .toList();
      if (ready.isEmpty()) {
        waiting.keySet().forEach(this::rejectCycle);
        break;
      }
      ready.forEach(formula -> waiting.remove(formula.name()));
      sorted.addAll(ready);
    }
    return List.copyOf(sorted);
  }

  private void rejectCycle(String name) {
    Objects.requireNonNull(columns.expressions().get(name))
        .reject(
            "depends on a column that is computed from itself",
            "read the record's field into a column of another name, such as raw: {type: string, from: "
                + name
                + ", store: false}");
  }
}
