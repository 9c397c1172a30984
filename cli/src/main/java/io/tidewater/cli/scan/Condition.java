package io.tidewater.cli.scan;

import static java.util.stream.Collectors.joining;

import io.tidewater.cli.scan.ConditionTokens.Kind;
import io.tidewater.cli.scan.ConditionTokens.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Reads a condition in SQL's words into an Iceberg filter. As in SQL, and unlike in Iceberg, a null
 * satisfies neither a comparison nor its negation.
 */
public final class Condition {
  /** Iceberg evaluates a filter recursively. */
  private static final int MAX_TERMS = 200;

  private static final Map<String, Operation> SIGNS =
      Map.of(
          "=",
          Operation.EQ,
          "==",
          Operation.EQ,
          "!=",
          Operation.NOT_EQ,
          "<>",
          Operation.NOT_EQ,
          "<",
          Operation.LT,
          "<=",
          Operation.LT_EQ,
          ">",
          Operation.GT,
          ">=",
          Operation.GT_EQ);

  /**
   * The rows for which a part is true, and those for which it is false. For the rest it is unknown.
   */
  private record Truth(Expression yes, Expression no) {
    Truth not() {
      return new Truth(no, yes);
    }

    Truth and(Truth other) {
      return new Truth(Expressions.and(yes, other.yes), Expressions.or(no, other.no));
    }

    Truth or(Truth other) {
      return not().and(other.not()).not();
    }
  }

  private final ConditionTokens tokens;
  private final Schema columns;
  private int terms;
  private boolean mayPrune = true;

  private Condition(String text, Schema columns) {
    this.tokens = new ConditionTokens(text);
    this.columns = columns;
  }

  /** Throws a {@code CommandException} that says what is wrong with it. */
  public static RowFilter parse(String text, Schema columns) {
    Condition condition = new Condition(text, columns);
    Truth all = condition.alternatives();
    if (condition.tokens.peek().kind() != Kind.END) {
      throw ConditionTokens.expected("`and`, `or` or the end", condition.tokens.peek());
    }
    return new RowFilter(all.yes, condition.mayPrune ? all.yes : Expressions.alwaysTrue());
  }

  private Truth alternatives() {
    Truth any = conjunction();
    while (tokens.takeIf("or")) {
      any = any.or(conjunction());
    }
    return any;
  }

  private Truth conjunction() {
    Truth all = term();
    while (tokens.takeIf("and")) {
      all = all.and(term());
    }
    return all;
  }

  private Truth term() {
    if (++terms > MAX_TERMS) {
      throw ConditionTokens.fault(
          "it has more than " + MAX_TERMS + " terms and brackets; `in` takes a list of any length");
    }
    if (tokens.takeIf("not")) {
      return term().not();
    }
    if (tokens.takeIf("(")) {
      Truth inner = alternatives();
      tokens.require(")");
      return inner;
    }
    String column = column();
    if (tokens.takeIf("is")) {
      boolean isNegated = tokens.takeIf("not");
      tokens.require("null");
      Truth isNull = new Truth(Expressions.isNull(column), Expressions.notNull(column));
      return isNegated ? isNull.not() : isNull;
    }
    return tokens.takeIf("not") ? comparison(column).not() : comparison(column);
  }

  private Truth comparison(String column) {
    Type type = columns.findType(column);
    // Iceberg orders UUIDs otherwise than Parquet's bounds do, and would pass over files that
    // match.
    mayPrune &= type.typeId() != Type.TypeID.UUID;
    if (tokens.takeIf("in")) {
      tokens.require("(");
      List<Object> values = new ArrayList<>();
      do {
        values.add(value(column));
      } while (tokens.takeIf(","));
      tokens.require(")");
      return unlessNull(column, Expressions.in(column, values));
    }
    if (tokens.takeIf("between")) {
      Truth from = compare(column, Operation.GT_EQ);
      tokens.require("and");
      return from.and(compare(column, Operation.LT_EQ));
    }
    if (tokens.takeIf("like")) {
      // Iceberg fails on a prefix where a partition value is null.
      mayPrune = false;
      String pattern = tokens.take().text();
      if (type.typeId() != Type.TypeID.STRING || !pattern.matches("(?s)[^%]*%")) {
        throw ConditionTokens.fault("`like` takes a string column and a prefix, such as 'abc%'");
      }
      return unlessNull(
          column, Expressions.startsWith(column, pattern.substring(0, pattern.length() - 1)));
    }
    Operation sign = tokens.peek().kind() == Kind.SIGN ? SIGNS.get(tokens.peek().text()) : null;
    if (sign != null) {
      tokens.take();
      return compare(column, sign);
    }
    if (type.typeId() != Type.TypeID.BOOLEAN) {
      throw ConditionTokens.expected("a comparison after " + column, tokens.peek());
    }
    return unlessNull(column, Expressions.equal(column, true));
  }

  private Truth compare(String column, Operation sign) {
    return unlessNull(column, Expressions.predicate(sign, column, value(column)));
  }

  private Object value(String column) {
    return ConditionValues.of(tokens.take(), column, columns.findType(column));
  }

  private static Truth unlessNull(String column, Expression test) {
    Expression known = Expressions.notNull(column);
    return new Truth(Expressions.and(known, test), Expressions.and(known, test.negate()));
  }

  private String column() {
    Token name = tokens.take();
    if (name.kind() != Kind.WORD && name.kind() != Kind.NAME) {
      throw ConditionTokens.expected("a column", name);
    }
    NestedField field = name.text().isEmpty() ? null : columns.findField(name.text());
    if (field == null || columns.accessorForField(field.fieldId()) == null) {
      throw ConditionTokens.fault(
          "%s is not a column outside a list or a map; the table has %s"
              .formatted(
                  ConditionTokens.quoted(name.text()),
                  columns.columns().stream().map(NestedField::name).collect(joining(", "))));
    }
    if (!field.type().isPrimitiveType()) {
      throw ConditionTokens.fault(
          "column %s is a %s, which cannot be tested; name a field of a struct as a.b"
              .formatted(name.text(), field.type().typeId().name().toLowerCase(Locale.ROOT)));
    }
    return name.text();
  }
}
