package io.tidewater.jobs.view.query;

import java.util.Locale;
import java.util.stream.Stream;

/**
 * A word, a literal or a sign of a query.
 *
 * @param text as written, with any quotes
 * @param start its offset in the query
 * @param depth how many brackets are around it. A bracket is not inside itself
 */
record QueryToken(Kind kind, String text, int start, int line, int column, int depth) {
  enum Kind {
    HINT,
    TEXT,
    QUOTED,
    NUMBER,
    WORD,
    SIGN
  }

  /** What stands before the first token and after the last. */
  static final QueryToken EDGE = new QueryToken(Kind.SIGN, "", 0, 0, 0, -1);

  /** Whether it is one of these signs, or of these keywords in any case. */
  boolean is(String... words) {
    return (kind == Kind.WORD || kind == Kind.SIGN)
        && Stream.of(words).anyMatch(text::equalsIgnoreCase);
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED;
  }

  /** Without its quotes. */
  String name() {
    return kind == Kind.QUOTED ? text.substring(1, text.length() - 1).replace("``", "`") : text;
  }

  String upperName() {
    return name().toUpperCase(Locale.ROOT);
  }

  int end() {
    return start + text.length();
  }
}
