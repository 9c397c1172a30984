package io.tidewater.operators.format.internal.debezium;

import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code source.sequence}: the LSN of the last commit and that of the change, as in
 * {@code ["24023128","24023200"]}. Either may be null.
 */
record PostgresSequence(@Nullable String lastCommit, @Nullable String current) {
  private static final int MAX_DIGITS = 26;

  /** Null if the text has another form. */
  static @Nullable PostgresSequence parse(@Nullable String text) {
    int comma = text == null ? -1 : text.indexOf(',');
    if (text == null || comma < 0 || !text.startsWith("[") || !text.endsWith("]")) {
      return null;
    }
    String first = inside(text, 1, comma);
    String second = inside(text, comma + 1, text.length() - 1);
    return first == null || second == null
        ? null
        : new PostgresSequence(first.isEmpty() ? null : first, second.isEmpty() ? null : second);
  }

  /**
   * The digits, without a space or a quote on either side; empty for the word null, and null for
   * all else.
   */
  private static @Nullable String inside(String text, int start, int end) {
    int from = start < end && text.charAt(start) == ' ' ? start + 1 : start;
    int to = from < end && text.charAt(end - 1) == ' ' ? end - 1 : end;
    if (to - from == "null".length() && text.startsWith("null", from)) {
      return "";
    }
    from += from < to && text.charAt(from) == '"' ? 1 : 0;
    to -= from < to && text.charAt(to - 1) == '"' ? 1 : 0;
    for (int i = from; i < to; i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return null;
      }
    }
    return from == to || to - from > MAX_DIGITS ? null : text.substring(from, to);
  }
}
