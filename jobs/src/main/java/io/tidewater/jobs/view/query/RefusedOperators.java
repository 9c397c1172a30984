package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.KeyDerivation;
import io.tidewater.jobs.view.query.plan.PlanNode;
import io.tidewater.jobs.view.query.plan.PlanTerm;
import io.tidewater.jobs.view.query.runtime.ExactAggregate;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lets a plan have only the operators that are known to keep a result right under any changes. */
final class RefusedOperators {
  private static final Set<String> AGGREGATES =
      Set.of("COUNT", "SUM", "AVG", "MIN", "MAX", "PERCENTILE", "ARRAY_AGG", "SINGLE_VALUE");

  private static final Pattern ISO_TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d(T| [\\d:.]+ ?[-+Z])");

  private final QueryText text;
  private final KeyDerivation keys;

  RefusedOperators(QueryText text, KeyDerivation keys) {
    this.text = text;
    this.keys = keys;
  }

  void check(PlanNode node) {
    node.textsReadAsTimes().forEach(this::checkTime);
    switch (node.kind()) {
      case "table-source-scan", "calc", "join", "union", "correlate", "expand", "sink" -> {}
      case "group-aggregate" -> node.calls().forEach(call -> checkCall(node, call));
      case "rank", "sort-limit" -> checkRange(node);
      case "values" -> {
        if (node.get("tuples").isEmpty()) {
          throw new QueryException(
              "The query, or a part of it, can never have a row",
              "Correct the condition that is always false");
        }
      }
      case "sort" ->
          throw new QueryException(
                  "The query has ORDER BY without LIMIT, but a table's rows have no order",
                  "Remove it, and sort when you read the view")
              .at(text.first(i -> text.at(i).is("ORDER") && text.at(i).depth() == 0));
      case "limit" ->
          throw new QueryException(
                  "The query has LIMIT without ORDER BY, so its rows would depend on the order in which they arrive",
                  "Add ORDER BY")
              .at(first("LIMIT", "FETCH", "OFFSET"));
      case "over-aggregate" -> throw unlimited();
      default ->
          throw new QueryException(
              "The query needs Flink's "
                  + node.kind()
                  + " operator, which a view cannot keep right",
              "Write it with joins, GROUP BY, UNION and ROW_NUMBER()");
    }
  }

  private void checkTime(String written) {
    if (ISO_TIME.matcher(written).lookingAt()) {
      throw new QueryException(
              "The query has the time '" + written + "', in a form that Flink SQL cannot read",
              "Write it in UTC, with no T and no zone, as in TIMESTAMP '2026-03-02 10:00:00'")
          .at(text.first(i -> text.at(i).text().equals("'" + written + "'")));
    }
  }

  private void checkRange(PlanNode topN) {
    if (!topN.get("rankRange").path("type").asText().equals("Constant")
        || topN.get("rankRange").path("end").asLong() == Long.MAX_VALUE) {
      throw unlimited();
    }
  }

  private QueryException unlimited() {
    return new QueryException(
            "The query numbers rows without a constant limit, which Flink cannot keep up to date",
            RefusedWords.TOP_N)
        .at(first("ROW_NUMBER", "OFFSET"));
  }

  private void checkCall(PlanNode node, PlanTerm call) {
    String name = call.function();
    if (ExactSums.drifts(call)) {
      throw new QueryException(
              "The query adds up floating-point numbers in a way that would drift as rows change",
              "CAST them to DECIMAL first")
          .at(first(name));
    } else if (name.equals("SINGLE_VALUE") && !keys.of(node.input()).isUnique(node.grouping())) {
      throw new QueryException(
              "The query uses a subquery as a value, but that could give two rows, if only while they change",
              "Select MAX of its column, or look the row up by its table's key")
          .at(
              text.first(
                  i ->
                      text.at(i).is("SELECT")
                          && text.at(i - 1).is("(")
                          && !text.at(i - 2).is("FROM", "JOIN", "AS", "IN", "EXISTS")));
    } else if (!AGGREGATES.contains(name)
        && Stream.of(ExactAggregate.Statistic.values())
            .noneMatch(each -> each.exactName().equals(name))) {
      throw new QueryException(
              "The query uses " + name + ", which a view cannot keep right",
              "Use COUNT, SUM, AVG, MIN, MAX, STDDEV, VARIANCE or PERCENTILE")
          .at(first(name));
    }
  }

  private QueryToken first(String... words) {
    return text.first(i -> text.at(i).is(words));
  }
}
