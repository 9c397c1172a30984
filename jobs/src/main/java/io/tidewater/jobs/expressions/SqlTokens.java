package io.tidewater.jobs.expressions;

import io.tidewater.jobs.expressions.SqlToken.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the columns that an expression names, without loading the planner. That lets a file be
 * checked quickly, and lets columns such as {@code at} and {@code day} go without the quotes that
 * Flink wants around its reserved words. The planner sees only these tokens, and only these
 * columns.
 */
final class SqlTokens {
  static final int MAX_LENGTH = 100_000;
  static final int MAX_TOKENS = 5_000;
  static final int MAX_BRACKETS = 200;

  /** The planner copies the operands of some functions, so the code can double at each level. */
  static final int MAX_CALLS = 16;

  private static final Pattern NEXT =
      Pattern.compile(
          "(?s)\\s++|--[^\\n]*+|/\\*.*?\\*/"
              + "|(?<VALUE>(?:[xX]|[uU]&)'(?:[^']++|'{2})*+')"
              + "|'(?<TEXT>(?:[^']++|'{2})*+)'"
              + "|(?<NAME>\"(?:[^\"]++|\"{2})*+\"|`(?:[^`]++|``)*+`)"
              + "|(?<NUMBER>(?:\\d++(?:\\.\\d*+)?+|\\.\\d++)(?:[eE][-+]?\\d++)?+)"
              + "|(?<WORD>[\\p{L}_][\\p{L}\\p{M}\\d_]*+)"
              + "|(?<SIGN><=|>=|<>|!=|==|\\|\\||[-+*/%=<>(),.\\[\\]])");
  private static final List<Kind> GROUPS =
      List.of(Kind.VALUE, Kind.TEXT, Kind.NAME, Kind.NUMBER, Kind.WORD, Kind.SIGN);

  private SqlTokens() {}

  static List<SqlToken> of(String text, Predicate<String> isColumn) throws ExpressionException {
    List<SqlToken> tokens = withColumns(split(text), isColumn);
    if (tokens.isEmpty()) {
      throw new ExpressionException("is empty", "write an SQL expression, such as amount >= 10");
    }
    checkNesting(tokens);
    return tokens;
  }

  private static List<SqlToken> split(String text) throws ExpressionException {
    if (text.length() > MAX_LENGTH) {
      throw tooLarge("has more than 100,000 characters");
    }
    List<SqlToken> tokens = new ArrayList<>();
    Matcher next = NEXT.matcher(text);
    for (int at = 0; at < text.length(); at = next.end()) {
      if (!next.region(at, text.length()).lookingAt()) {
        throw unreadable(text, at);
      }
      for (Kind kind : GROUPS) {
        String found = next.group(kind.name());
        if (found != null) {
          tokens.add(new SqlToken(kind, unquoted(kind, found)));
        }
      }
    }
    return tokens;
  }

  private static ExpressionException unreadable(String text, int at) {
    return new ExpressionException(
        "cannot be read from character " + (at + 1) + " on",
        switch (text.charAt(at)) {
          case '&', '|', '!' -> "write AND, OR and NOT in place of &&, || and !";
          case '?', ':' -> "write CAST(x AS type) for x::type, and IF(c, a, b) for c ? a : b";
          case '\'', '"', '`' ->
              "close every quote, and put text, dates and times in single quotes";
          default -> "remove that character, or put the text that has it in single quotes";
        });
  }

  private static String unquoted(Kind kind, String found) {
    if (kind == Kind.NAME) {
      String quote = found.substring(0, 1);
      return found.substring(1, found.length() - 1).replace(quote + quote, quote);
    }
    return kind == Kind.TEXT ? found.replace("'" + "'", "'") : found;
  }

  private static List<SqlToken> withColumns(List<SqlToken> words, Predicate<String> isColumn) {
    List<SqlToken> tokens = new ArrayList<>();
    int next = 0;
    while (next < words.size()) {
      SqlToken word = words.get(next++);
      if (isName(word) && SqlToken.at(tokens, tokens.size() - 1).is(".")) {
        tokens.add(new SqlToken(Kind.NAME, word.text()));
      } else if (isName(word)
          && isColumn.test(word.text())
          && !SqlToken.at(words, next).is("(")
          && (word.kind() == Kind.NAME || mayBeColumn(tokens, SqlToken.at(words, next)))) {
        List<String> path = new ArrayList<>(List.of(word.text()));
        while (next + 1 < words.size() && words.get(next).is(".") && isName(words.get(next + 1))) {
          path.add(words.get(next + 1).text());
          next += 2;
        }
        tokens.add(new SqlToken(Kind.COLUMN, String.join(".", path), List.copyOf(path)));
      } else {
        tokens.add(word);
      }
    }
    return tokens;
  }

  private static boolean isName(SqlToken token) {
    return token.kind() == Kind.WORD || token.kind() == Kind.NAME;
  }

  /** False where a word can only be a keyword, a type or a unit of time. */
  private static boolean mayBeColumn(List<SqlToken> before, SqlToken following) {
    SqlToken last = SqlToken.at(before, before.size() - 1);
    boolean followsValue =
        last.is(")", "]") || (last.kind() != Kind.WORD && last.kind() != Kind.SIGN);
    boolean isUnit =
        last.is("(")
            && SqlToken.at(before, before.size() - 2)
                .is("extract", "timestampadd", "timestampdiff");
    return !followsValue
        && !isUnit
        && !last.is("as", "to", "is", "returning")
        && following.kind() != Kind.TEXT;
  }

  private static void checkNesting(List<SqlToken> tokens) throws ExpressionException {
    Deque<Integer> calls = new ArrayDeque<>(List.of(0));
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken before = SqlToken.at(tokens, i - 1);
      if (tokens.get(i).is("(", "[")) {
        boolean isCall =
            isName(before) && !before.is("", "and", "or", "not", "in", "when", "then", "else");
        calls.push(calls.element() + (isCall ? 1 : 0));
      } else if (tokens.get(i).is(")", "]") && calls.size() > 1) {
        calls.pop();
      }
      if (calls.size() > MAX_BRACKETS + 1) {
        throw tooLarge("has more than " + MAX_BRACKETS + " levels of brackets");
      } else if (calls.element() > MAX_CALLS) {
        throw tooLarge("has more than " + MAX_CALLS + " levels of functions");
      }
    }
    if (tokens.size() > MAX_TOKENS) {
      throw tooLarge("has more than 5,000 words, values and signs");
    }
  }

  static ExpressionException tooLarge(String problem) {
    return new ExpressionException(problem, "make it simpler");
  }
}
