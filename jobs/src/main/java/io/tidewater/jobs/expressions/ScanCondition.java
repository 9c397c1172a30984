package io.tidewater.jobs.expressions;

import io.tidewater.jobs.expressions.SqlToken.Kind;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Computation.Evaluator;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.expressions.Expression;

/**
 * A condition on a table's stored rows. It differs from a pipeline's filter in two ways, so that a
 * printed value can be pasted into it: a number that is compared with a floating-point column has
 * that column's precision, and in {@code LIKE 'prefix%'} an underscore is itself.
 *
 * @param inputs the columns whose values the evaluator takes
 * @param pruning true for at least the rows that satisfy it
 */
public record ScanCondition(List<Column> inputs, Evaluator evaluator, Expression pruning) {
  /** Compiles it, for use by one thread. */
  public static ScanCondition of(String text, List<Column> columns) throws ExpressionException {
    Map<String, Column> byName =
        columns.stream().collect(Collectors.toMap(Column::name, column -> column));
    List<SqlToken> tokens = SqlTokens.of(text, byName::containsKey);
    SqlExpression sql = new SqlExpression(respelt(tokens, columns), byName::containsKey);
    List<Column> inputs = sql.reads().stream().map(byName::get).toList();
    return new ScanCondition(
        inputs, sql.open(inputs, Simple.BOOLEAN), FilePruning.of(tokens, columns));
  }

  private static String respelt(List<SqlToken> tokens, List<Column> columns) {
    String[] words = tokens.stream().map(SqlToken::sql).toArray(String[]::new);
    for (Comparison comparison : Comparison.in(tokens)) {
      ColumnType type = comparison.type(tokens, columns);
      for (int position : comparison.literals()) {
        SqlToken literal = tokens.get(position);
        String text = literal.text();
        if (literal.kind() == Kind.NUMBER && (type == Simple.FLOAT || type == Simple.DOUBLE)) {
          String approximate = text.matches("[\\d.]+") ? text + "e0" : text;
          words[position] =
              type == Simple.FLOAT ? "CAST(" + approximate + " AS FLOAT)" : approximate;
        } else if (comparison.operator().equals("LIKE") && text.matches("[^%]*%")) {
          String column = words[comparison.from()];
          Arrays.fill(words, comparison.from(), comparison.to(), "");
          words[position] =
              "(%sSTARTSWITH(%s, %s))"
                  .formatted(
                      comparison.isNegated() ? "NOT " : "",
                      column,
                      new SqlToken(Kind.TEXT, text.replace("%", "")).sql());
        }
      }
    }
    return String.join(" ", words);
  }
}
