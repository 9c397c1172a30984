package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.KeyDerivation;
import io.tidewater.jobs.view.query.plan.PlanNode;
import io.tidewater.jobs.view.query.plan.QueryPlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.utils.EncodingUtils;

/**
 * Lengthens each ORDER BY that leaves ties, which Flink would settle by the order of arrival.
 *
 * <p>Whatever is added at the end of an order chooses only among tied rows, so the result is still
 * one that the query allows. The plan does not say what its columns are called at that place in the
 * text, so likely spellings are planned in turn, and one is kept if it leaves fewer ties.
 */
final class TieBreaking {
  private static final int MAX_ATTEMPTS = 64;

  private final KeyDerivation keys;
  private final Function<QueryText, QueryPlan> planner;
  private QueryText text;
  private List<PlanNode> tied = List.of();
  private int attempts;

  private TieBreaking(QueryText text, KeyDerivation keys, Function<QueryText, QueryPlan> planner) {
    this.text = text;
    this.keys = keys;
    this.planner = planner;
  }

  /** Returns the same text if it has no ties. The planner throws a {@link QueryException}. */
  static QueryText settle(
      QueryText text, QueryPlan plan, KeyDerivation keys, Function<QueryText, QueryPlan> planner) {
    TieBreaking ties = new TieBreaking(text, keys, planner);
    ties.tied = ties.tiedIn(plan);
    // From the last, so that the earlier ones stay where they are.
    for (int order = text.size() - 1; order >= 0 && !ties.tied.isEmpty(); order--) {
      if (text.at(order).is("ORDER") && text.at(order + 1).is("BY")) {
        ties.lengthen(order);
      }
    }
    if (!ties.tied.isEmpty()) {
      throw new QueryException(
              "The query has an ORDER BY that leaves ties, so its rows would depend on the order in which they arrive",
              "End it with columns that identify a row, as in ORDER BY revenue DESC, o.id")
          .at(text.first(i -> text.at(i).is("ORDER")));
    }
    return ties.text;
  }

  private List<PlanNode> tiedIn(QueryPlan plan) {
    return plan.nodes().stream().filter(node -> node.isTopN() && keys.leavesTies(node)).toList();
  }

  private void lengthen(int order) {
    int last = text.next(order, "LIMIT", "OFFSET", "FETCH", "ROWS", "RANGE") - 1;
    for (List<String> columns : spellings(order)) {
      if (!columns.isEmpty() && attempts++ < MAX_ATTEMPTS) {
        try {
          QueryText longer =
              new QueryText(
                  text.replacing(
                      Map.of(last, text.at(last).text() + ", " + String.join(", ", columns))));
          List<PlanNode> left = tiedIn(planner.apply(longer));
          if (left.size() < tied.size()) {
            text = longer;
            tied = left;
            return;
          }
        } catch (QueryException notValidThere) {
          // The next spelling may be.
        }
      }
    }
  }

  private Set<List<String>> spellings(int order) {
    int select = order;
    for (int depth = text.at(order).depth();
        select > 0 && !(text.at(select).is("SELECT") && text.at(select).depth() == depth); ) {
      depth = Math.min(depth, text.at(--select).depth());
    }
    Set<List<String>> spellings = new LinkedHashSet<>();
    int group = text.next(select, "GROUP", "UNION", "INTERSECT", "EXCEPT");
    if (text.at(group).is("GROUP")) {
      spellings.add(items(group + 1));
    }
    tied.forEach(
        topN ->
            keys.of(topN.input()).key().ifPresent(key -> spellings.add(names(topN, key.stream()))));
    spellings.add(items(text.at(select + 1).is("DISTINCT", "ALL") ? select + 1 : select));
    tied.forEach(
        topN ->
            spellings.add(names(topN, IntStream.range(0, topN.input().fields().size()).boxed())));
    return spellings;
  }

  private static List<String> names(PlanNode topN, Stream<Integer> columns) {
    return columns
        .map(i -> EncodingUtils.escapeIdentifier(topN.input().fields().get(i).getName()))
        .toList();
  }

  /**
   * The expressions of the list after a token, without their names, and without those that cannot
   * order.
   */
  private List<String> items(int before) {
    List<String> items = new ArrayList<>();
    int start = before;
    do {
      int end =
          text.next(
              start,
              ",",
              "FROM",
              "HAVING",
              "WINDOW",
              "ORDER",
              "LIMIT",
              "UNION",
              "INTERSECT",
              "EXCEPT");
      int last = text.at(end - 2).is("AS") ? end - 3 : end - 1;
      if (last > start + 1
          && text.at(last).isName()
          && !text.at(last).is("END", "NULL")
          && (text.at(last - 1).is(")")
              || (text.at(last - 1).isName()
                  && (last == start + 2 || text.at(last - 2).is("."))))) {
        last--;
      }
      boolean isConstant = last == start + 1 && !text.at(last).isName();
      if (!isConstant
          && !text.at(last).is("*")
          && IntStream.rangeClosed(start, last).noneMatch(i -> text.at(i).is("OVER"))) {
        items.add(text.sql().substring(text.at(start + 1).start(), text.at(last).end()));
      }
      start = end;
    } while (text.at(start).is(","));
    return items;
  }
}
