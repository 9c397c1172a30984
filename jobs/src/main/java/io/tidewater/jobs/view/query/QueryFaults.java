package io.tidewater.jobs.view.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words what the planner throws for the author of a query. */
final class QueryFaults {
  private static final int MAX_LENGTH = 300;
  private static final Pattern PLACE = Pattern.compile("line (\\d+), column (\\d+)");
  private static final Pattern NO_TABLE = Pattern.compile("Object '.*' not found.*");
  private static final Pattern NO_COLUMN =
      Pattern.compile("(?:Column|Unknown identifier|Unknown field) '(.*?)'(?: not found.*)?");
  private static final Pattern SYNTAX =
      Pattern.compile("Encountered .*|Incorrect syntax .*|Lexical error.*");

  private QueryFaults() {}

  static QueryException explain(Throwable thrown, QueryText text, String namespace) {
    String message = thrown.getClass().getSimpleName();
    int line = 0;
    int column = 0;
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      if (each instanceof StackOverflowError) {
        return QueryText.tooLarge("is nested too deeply");
      }
      message =
          Objects.requireNonNullElse(each.getMessage(), message)
              .strip()
              .lines()
              .findFirst()
              .orElse("");
      Matcher place = PLACE.matcher(message);
      if (line == 0 && place.find()) {
        line = Integer.parseInt(place.group(1));
        column = Integer.parseInt(place.group(2));
      }
    }
    String detail =
        message
            .replaceAll(" at line \\d+, column \\d+|\\. Supported form.*|\\.$", "")
            .replace("\"<EOF>\"", "the end");
    int index = 0;
    while (index < text.size()
        && (text.at(index).line() != line || text.at(index).column() != column)) {
      index++;
    }
    QueryException fault =
        explain(detail.substring(0, Math.min(detail.length(), MAX_LENGTH)), text, index, namespace);
    fault.addSuppressed(thrown);
    return fault.at(line, column);
  }

  private static QueryException explain(
      String detail, QueryText text, int index, String namespace) {
    Matcher column = NO_COLUMN.matcher(detail);
    if (NO_TABLE.matcher(detail).matches() && text.at(index).isName()) {
      return missingTable(text, index, namespace);
    } else if (column.matches()) {
      return new QueryException(
          "The query names " + column.group(1) + ", which is not a column there",
          isAlias(text, column.group(1), index)
              ? "WHERE, GROUP BY and HAVING do not see the aliases of their SELECT, so repeat the expression there"
              : "Check its spelling and letter case, and put text in single quotes");
    } else if (SYNTAX.matcher(detail).matches()) {
      return new QueryException(
          "The query's syntax is wrong: " + detail,
          OtherDialects.remedy(detail, text, index)
              .orElse(
                  "Correct it. A name that is also a word of SQL, such as `at`, `day` or `user`, needs backticks"));
    } else if (detail.startsWith("Cannot generate a valid execution plan")
        || detail.contains("correlate variable")) {
      return new QueryException(
          "Flink finds no plan for the query",
          "Write its subqueries as joins, and put a condition on UNNEST in the WHERE clause");
    }
    return new QueryException(
        "The query is not valid: " + detail,
        OtherDialects.remedy(detail, text, index).orElse("Correct it, as a SELECT in Flink SQL"));
  }

  private static boolean isAlias(QueryText text, String name, int use) {
    return text.first(i -> i < use && text.at(i - 1).is("AS") && text.at(i).name().equals(name))
        .isName();
  }

  private static QueryException missingTable(QueryText text, int index, String namespace) {
    List<String> parts = new ArrayList<>(List.of(text.at(index).name()));
    for (int i = index + 1; text.at(i).is("."); i += 2) {
      parts.add(text.at(i + 1).name());
    }
    if (parts.size() > 2) {
      return new QueryException(
          "The query names "
              + String.join(".", parts)
              + ", but a table's name has at most two parts",
          "Leave out the catalog, and put a nested namespace in backticks, as in `a.b`.orders");
    }
    String name = parts.size() == 1 ? namespace + "." + parts.get(0) : String.join(".", parts);
    return new QueryException(
            "The query reads " + name + ", which is not in the catalog",
            "Correct the name, or first run the pipeline that creates that table")
        .forLackOf(name);
  }
}
