package io.tidewater.jobs.view.query;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A query as its author wrote it: one SELECT, of a size that the planner can take. */
final class QueryText {
  private static final int MAX_LENGTH = 100_000;
  private static final int MAX_TOKENS = 10_000;
  private static final int MAX_BRACKETS = 50;
  private static final int MAX_TABLES = 64;

  /** The planner copies the operands of some functions, so the code can double at each level. */
  private static final int MAX_CALLS = 16;

  private static final Pattern NEXT =
      Pattern.compile(
          "(?s)\\s++|(?:--|//)[^\\n\\r]*+|(?<HINT>/\\*\\+.*?\\*/)|/\\*.*?\\*/"
              + "|(?<TEXT>'(?:[^']++|'{2})*+')"
              + "|(?<QUOTED>`(?:[^`]++|``)*+`)"
              + "|(?<NUMBER>\\d++(?:\\.\\d*+)?+(?:[eE][-+]?\\d++)?+)"
              + "|(?<WORD>[\\p{L}_$][\\p{L}\\p{M}\\d_$]*+)"
              + "|(?<SIGN>(?!/\\*)[^'`\"])");

  private final String sql;
  private final List<QueryToken> tokens = new ArrayList<>();

  QueryText(String written) {
    if (written.length() > MAX_LENGTH) {
      throw tooLarge("has more than 100,000 characters");
    }
    split(written);
    while (at(size() - 1).is(";")) {
      tokens.remove(size() - 1);
    }
    requireOneSelect();
    requireSmall();
    this.sql = withStandardSigns(written.substring(0, at(size() - 1).end()));
  }

  /** Without what follows its last word. Lines and columns are as they were written. */
  String sql() {
    return sql;
  }

  int size() {
    return tokens.size();
  }

  QueryToken at(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : QueryToken.EDGE;
  }

  /** The first token that passes a test of its index, or else the edge. */
  QueryToken first(IntPredicate test) {
    return at(IntStream.range(0, size()).filter(test).findFirst().orElse(-1));
  }

  /** Where a column or table is first named, or else the edge. */
  QueryToken mentionOf(String name) {
    return first(i -> at(i).isName() && at(i).name().equals(name));
  }

  boolean isCall(int index) {
    return at(index).isName() && at(index + 1).is("(") && !at(index - 1).is("AS");
  }

  /** The index of the first of these words at the depth of a token, or of what ends that depth. */
  int next(int from, String... words) {
    int depth = at(from).depth();
    int index = from + 1;
    while (index < size()
        && at(index).depth() >= depth
        && !(at(index).depth() == depth && at(index).is(words))) {
      index++;
    }
    return index;
  }

  /** The query with other text in place of some tokens, which are given by index. */
  String replacing(Map<Integer, String> edits) {
    StringBuilder edited = new StringBuilder(sql);
    new TreeMap<>(edits)
        .descendingMap()
        .forEach((index, text) -> edited.replace(at(index).start(), at(index).end(), text));
    return edited.toString();
  }

  static QueryException tooLarge(String problem) {
    return new QueryException(
        "The query " + problem, "Make it simpler, or move a part of it into a view of its own");
  }

  /** Flink knows {@code !=} only as {@code <>}, which is as long. */
  private String withStandardSigns(String written) {
    StringBuilder standard = new StringBuilder(written);
    for (QueryToken token : tokens) {
      if (token.is("!") && written.startsWith("!=", token.start())) {
        standard.replace(token.start(), token.end() + 1, "<>");
      }
    }
    return standard.toString();
  }

  private void split(String written) {
    Matcher next = NEXT.matcher(written);
    int line = 1;
    int lineStart = 0;
    int depth = 0;
    for (int start = 0; start < written.length(); start = next.end()) {
      int column = start - lineStart + 1;
      if (!next.region(start, written.length()).lookingAt()) {
        throw unreadable(written.charAt(start)).at(line, column);
      }
      for (QueryToken.Kind kind : QueryToken.Kind.values()) {
        String found = next.group(kind.name());
        if (found != null) {
          depth -= found.equals(")") || found.equals("]") ? 1 : 0;
          tokens.add(new QueryToken(kind, found, start, line, column, depth));
          depth += found.equals("(") || found.equals("[") ? 1 : 0;
        }
      }
      for (int i = start; i < next.end(); i++) {
        if (written.charAt(i) == '\n') {
          line++;
          lineStart = i + 1;
        }
      }
    }
  }

  private static QueryException unreadable(char first) {
    return first == '"'
        ? new QueryException(
            "The query has a double quote", "Put text in single quotes, and names in backticks")
        : new QueryException("The query has a quote or a comment that never ends", "Close it");
  }

  private void requireOneSelect() {
    QueryToken opening = first(i -> !at(i).is("("));
    if (!opening.is("SELECT", "WITH")) {
      throw new QueryException(
              tokens.isEmpty() ? "The query is empty" : "The query is not a SELECT",
              "Write one SELECT, which may begin with WITH. Its rows go to the pipeline's table")
          .at(opening);
    }
    QueryToken end = first(i -> at(i).is(";"));
    if (end.is(";")) {
      throw new QueryException(
              "The query has more than one statement",
              "Write one SELECT, and name its parts in a WITH clause")
          .at(end);
    }
  }

  private void requireSmall() {
    if (size() > MAX_TOKENS) {
      throw tooLarge("has more than 10,000 words, values and signs");
    }
    int[] calls = new int[MAX_BRACKETS + 2];
    for (int i = 0; i < size(); i++) {
      int depth = at(i).depth();
      if (depth > MAX_BRACKETS) {
        throw tooLarge("has more than " + MAX_BRACKETS + " levels of brackets").at(at(i));
      } else if (depth >= 0 && at(i).is("(", "[")) {
        boolean isFunction =
            isCall(i - 1)
                && !at(i + 1).is("SELECT", "WITH")
                && !at(i - 1).is("AND", "OR", "NOT", "IN", "ON", "WHERE", "WHEN", "THEN", "ELSE");
        calls[depth + 1] = calls[depth] + (isFunction ? 1 : 0);
        if (calls[depth + 1] > MAX_CALLS) {
          throw tooLarge("has more than " + MAX_CALLS + " levels of functions").at(at(i));
        }
      }
    }
    if (tablesRead() > MAX_TABLES) {
      throw tooLarge("reads tables more than " + MAX_TABLES + " times");
    }
  }

  /** The planner copies a part of a WITH clause for each use, so a short query can be vast. */
  private long tablesRead() {
    Map<String, Long> parts = new HashMap<>();
    long most = 0;
    int body = 0;
    for (int i = 0; i < size(); i++) {
      int as = at(i + 1).is("(") ? next(i + 1, ")") + 1 : i + 1;
      if (at(i - 1).is("WITH", ",") && at(as).is("AS") && at(as + 1).is("(")) {
        int end = next(as + 1, ")");
        long reads = Math.min(tablesRead(as, end, parts), MAX_TABLES + 1L);
        parts.put(at(i).name(), reads);
        most = Math.max(most, reads);
        body = at(i).depth() == 0 ? end : body;
      }
    }
    return Math.max(most, tablesRead(body, size(), parts));
  }

  private long tablesRead(int from, int to, Map<String, Long> parts) {
    long reads = 0;
    Set<Integer> inFrom = new HashSet<>();
    for (int i = from; i < to; i++) {
      QueryToken token = at(i);
      if (token.is("SELECT", "GROUP", "ORDER", ")")) {
        inFrom.remove(token.depth() + (token.is(")") ? 1 : 0));
      } else if (token.is("FROM") && !at(i - 1).is("DISTINCT") && !at(i - 2).is("(")) {
        inFrom.add(token.depth());
      }
      if (token.is("FROM", "JOIN", ",") && inFrom.contains(token.depth()) && at(i + 1).isName()) {
        reads += parts.getOrDefault(at(i + 1).name(), 1L);
      }
    }
    return reads;
  }
}
