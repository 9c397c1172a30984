package io.tidewater.jobs.expressions;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Computation.Evaluator;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * An SQL expression over named columns. It is compiled when it is first opened, and carries that
 * code with it. A task therefore loads the planner only if a record widens one of its inputs.
 */
public final class SqlExpression implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A method takes at most 255 arguments. */
  private static final int MAX_COLUMNS = 200;

  private final String text;
  private final List<String> reads;
  private final ConcurrentHashMap<List<Column>, CompiledExpression> compiled =
      new ConcurrentHashMap<>();

  /** Checks what can be checked without the planner. */
  public SqlExpression(String text, Predicate<String> isColumn) throws ExpressionException {
    List<SqlToken> tokens = SqlTokens.of(text, isColumn);
    RefusedFunctions.check(tokens);
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.get(i).is("=", "==", "<>", "!=") && SqlToken.at(tokens, i + 1).is("null")) {
        throw new ExpressionException(
            "compares with NULL, which is never true", "write IS NULL or IS NOT NULL");
      }
    }
    this.text = text;
    this.reads =
        tokens.stream().flatMap(token -> token.path().stream().limit(1)).distinct().toList();
    if (reads.size() > MAX_COLUMNS) {
      throw SqlTokens.tooLarge("reads more than " + MAX_COLUMNS + " columns");
    }
  }

  public String text() {
    return text;
  }

  /** The names of the columns that it reads. */
  public List<String> reads() {
    return reads;
  }

  /** Makes an evaluator for one thread, given the columns of {@link #reads}. */
  public Evaluator open(List<Column> inputs, ColumnType result) throws ExpressionException {
    List<Column> types =
        inputs.stream().map(column -> Column.of(column.name(), column.type())).toList();
    CompiledExpression code = compiled.get(types);
    if (code == null) {
      code = CompiledExpression.of(SqlTokens.of(text, reads::contains), types);
      compiled.put(types, code);
    }
    return code.open(result);
  }
}
