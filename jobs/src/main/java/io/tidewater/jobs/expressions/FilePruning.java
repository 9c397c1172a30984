package io.tidewater.jobs.expressions;

import io.tidewater.jobs.expressions.SqlToken.Kind;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds in a condition what Iceberg can use to pass over files: the comparisons of a column with
 * literals that every matching row must satisfy.
 */
final class FilePruning {
  private static final Map<String, Operation> SIGNS =
      Map.of("<", Operation.LT, "<=", Operation.LT_EQ, ">", Operation.GT, ">=", Operation.GT_EQ);

  private final List<SqlToken> tokens;
  private final List<Column> columns;
  private final List<Comparison> comparisons;

  private FilePruning(List<SqlToken> tokens, List<Column> columns) {
    this.tokens = tokens;
    this.columns = columns;
    this.comparisons = Comparison.in(tokens);
  }

  /** True for at least the rows that satisfy the condition, which must be valid. */
  static Expression of(List<SqlToken> tokens, List<Column> columns) {
    return new FilePruning(tokens, columns).of(0, tokens.size());
  }

  private Expression of(int from, int to) {
    List<Integer> ors = new ArrayList<>();
    List<Integer> ands = new ArrayList<>();
    int depth = 0;
    int outside = 0;
    boolean isInBetween = false;
    for (int i = from; i < to; i++) {
      SqlToken token = tokens.get(i);
      depth += token.is("(", "[", "case") ? 1 : token.is(")", "]", "end") ? -1 : 0;
      if (depth > 0) {
        continue;
      }
      outside++;
      if (token.is("or")) {
        ors.add(i);
      } else if (token.is("and") && !isInBetween) {
        ands.add(i);
      }
      isInBetween = token.is("between") || (isInBetween && !token.is("and"));
    }
    if (!ors.isEmpty()) {
      return joined(from, ors, to, Expressions::or);
    } else if (!ands.isEmpty()) {
      return joined(from, ands, to, Expressions::and);
    } else if (outside == 1 && tokens.get(from).is("(")) {
      return of(from + 1, to - 1);
    }
    return comparisons.stream()
        .filter(each -> each.from() == from && each.to() == to && !each.isNegated())
        .findAny()
        .map(this::of)
        .orElse(Expressions.alwaysTrue());
  }

  private Expression joined(
      int from, List<Integer> joints, int to, BinaryOperator<Expression> join) {
    Expression all = of(from, joints.get(0));
    for (int i = 0; i < joints.size(); i++) {
      all = join.apply(all, of(joints.get(i) + 1, i + 1 < joints.size() ? joints.get(i + 1) : to));
    }
    return all;
  }

  private Expression of(Comparison comparison) {
    String column = tokens.get(comparison.from()).text();
    ColumnType type = comparison.type(tokens, columns);
    String operator = comparison.operator();
    List<Object> values = new ArrayList<>();
    for (int position : comparison.literals()) {
      Object value = exactValue(position, type);
      if (value == null) {
        return Expressions.alwaysTrue();
      }
      values.add(value);
    }
    Expression test = Expressions.alwaysTrue();
    if (operator.equals("IN") || operator.equals("=")) {
      test = Expressions.in(column, values);
    } else if (type == Simple.STRING) {
      // Flink and Iceberg order some characters differently.
      return test;
    } else if (operator.equals("BETWEEN")) {
      test =
          Expressions.and(
              Expressions.greaterThanOrEqual(column, values.get(0)),
              Expressions.lessThanOrEqual(column, values.get(1)));
    } else if (SIGNS.containsKey(operator)) {
      test = Expressions.predicate(SIGNS.get(operator), column, values.get(0));
    }
    return Expressions.and(Expressions.notNull(column), test);
  }

  /** Null unless Iceberg would compare it just as Flink does. */
  private @Nullable Object exactValue(int position, @Nullable ColumnType type) {
    String text = tokens.get(position).text();
    if (tokens.get(position).kind() == Kind.TEXT) {
      if (type == Simple.TIMESTAMP || type == Simple.TIMESTAMPTZ) {
        LocalDateTime time = TypedLiterals.timestamp(text);
        return time.equals(time.truncatedTo(ChronoUnit.MICROS))
            ? (Object) DateTimeUtil.microsFromTimestamp(time)
            : null;
      }
      return type == Simple.STRING || type == Simple.DATE ? text : null;
    } else if (!text.matches("[\\d.]+")) {
      return null;
    }
    BigDecimal number = new BigDecimal((tokens.get(position - 1).is("-") ? "-" : "") + text);
    try {
      if (type instanceof ColumnType.Decimal decimal) {
        return number.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
      }
      return type == Simple.INT || type == Simple.LONG ? (Object) number.longValueExact() : null;
    } catch (ArithmeticException inexact) {
      return null;
    }
  }
}
