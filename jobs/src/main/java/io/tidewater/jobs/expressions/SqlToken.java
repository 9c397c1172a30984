package io.tidewater.jobs.expressions;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A word, a literal or a sign of an expression.
 *
 * @param text without its quotes
 * @param path of a column, and of the fields that follow it; else empty
 */
record SqlToken(Kind kind, String text, List<String> path) {
  enum Kind {
    /** A keyword, a function, or a name that is no column's. */
    WORD,
    /** A name in quotes that is no column's. */
    NAME,
    COLUMN,
    TEXT,
    NUMBER,
    /** Any other value, as SQL. */
    VALUE,
    SIGN
  }

  /** What stands before the first token and after the last. */
  static final SqlToken EDGE = new SqlToken(Kind.WORD, "");

  SqlToken(Kind kind, String text) {
    this(kind, text, List.of());
  }

  static SqlToken at(List<SqlToken> tokens, int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : EDGE;
  }

  /** Whether it is one of these signs, or of these keywords in any case. */
  boolean is(String... words) {
    return (kind == Kind.WORD || kind == Kind.SIGN)
        && Stream.of(words).anyMatch(text::equalsIgnoreCase);
  }

  /** As Flink SQL spells it. */
  String sql() {
    return switch (kind) {
      case COLUMN -> path.stream().map(SqlToken::quoted).collect(Collectors.joining("."));
      case NAME -> quoted(text);
      case TEXT -> "'" + text.replace("'", "''") + "'";
      case SIGN -> text.equals("!=") ? "<>" : text.equals("==") ? "=" : text;
      case WORD, NUMBER, VALUE -> text;
    };
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
