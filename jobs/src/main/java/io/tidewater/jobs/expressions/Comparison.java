package io.tidewater.jobs.expressions;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A place where an expression compares a column with nothing but literals.
 *
 * @param from the position of the column's token
 * @param to the position after the last token
 * @param operator a sign, {@code IN}, {@code BETWEEN} or {@code LIKE}
 * @param literals the positions of the literals
 */
record Comparison(int from, int to, boolean isNegated, String operator, List<Integer> literals) {
  /** Over one letter for each token; see {@link #letterOf}. No operator may bind tighter. */
  private static final Pattern FORM =
      Pattern.compile("(?<![=+-])C(?:=-?L|N?I\\(-?L(?:,-?L)*+\\)|N?B-?LA-?L|N?KL)(?![=+\\-L])");

  static List<Comparison> in(List<SqlToken> tokens) {
    String letters = tokens.stream().map(Comparison::letterOf).collect(Collectors.joining());
    return FORM.matcher(letters)
        .results()
        .map(
            found -> {
              boolean isNegated = letters.charAt(found.start() + 1) == 'N';
              return new Comparison(
                  found.start(),
                  found.end(),
                  isNegated,
                  tokens.get(found.start() + (isNegated ? 2 : 1)).sql().toUpperCase(Locale.ROOT),
                  IntStream.range(found.start(), found.end())
                      .filter(i -> letters.charAt(i) == 'L')
                      .boxed()
                      .toList());
            })
        .toList();
  }

  /** The type of the column or field; null if there is none. */
  @Nullable ColumnType type(List<SqlToken> tokens, List<Column> columns) {
    ColumnType type =
        new ColumnType.Struct(
            columns.stream()
                .map(column -> new ColumnType.Field(column.name(), column.type()))
                .toList());
    for (String name : tokens.get(from).path()) {
      List<ColumnType.Field> fields =
          type instanceof ColumnType.Struct struct ? struct.fields() : List.of();
      type =
          fields.stream()
              .filter(field -> field.name().equals(name))
              .findAny()
              .map(ColumnType.Field::type)
              .orElse(null);
    }
    return type;
  }

  private static String letterOf(SqlToken token) {
    return switch (token.kind()) {
      case COLUMN -> "C";
      case TEXT, NUMBER -> "L";
      case NAME, VALUE -> "+";
      case SIGN ->
          token.is("(", ")", ",", "-")
              ? token.text()
              : token.is("=", "==", "<>", "!=", "<", "<=", ">", ">=") ? "=" : "+";
      case WORD ->
          switch (token.text().toUpperCase(Locale.ROOT)) {
            case "NOT" -> "N";
            case "IN" -> "I";
            case "BETWEEN" -> "B";
            case "AND" -> "A";
            case "LIKE" -> "K";
            case "ESCAPE" -> "+";
            default -> "w";
          };
    };
  }
}
