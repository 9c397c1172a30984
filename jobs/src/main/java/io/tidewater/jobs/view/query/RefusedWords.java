package io.tidewater.jobs.view.query;

import io.tidewater.jobs.expressions.RefusedFunctions;
import org.jspecify.annotations.Nullable;

/**
 * Refuses what a view could not keep right and a word of the query gives away, so that it has a
 * line.
 */
final class RefusedWords {
  static final String TOP_ONE =
      "Take the row with ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS n in a subquery, and keep n = 1";
  static final String TOP_N =
      "Put ROW_NUMBER() OVER (PARTITION BY k ORDER BY x DESC) AS n in a subquery, and keep n <= 10";

  private static final String DROPS_LATE = "which drops rows that come late";
  private static final String BY_ARRIVAL = "whose result depends on the order in which rows arrive";

  private RefusedWords() {}

  static void check(QueryText text) {
    for (int i = 0; i < text.size(); i++) {
      QueryToken token = text.at(i);
      QueryException refusal = text.isCall(i) ? ofCall(text, i) : null;
      refusal = refusal == null ? ofWord(text, i) : refusal;
      if (refusal != null) {
        throw refusal.at(token);
      }
    }
  }

  private static @Nullable QueryException ofWord(QueryText text, int index) {
    QueryToken token = text.at(index);
    String word = token.kind() == QueryToken.Kind.WORD ? token.upperName() : "";
    if (token.kind() == QueryToken.Kind.HINT) {
      return token.upperName().contains("STATE_TTL")
          ? uses(
              "STATE_TTL",
              "which lets state expire, so that later changes would be wrong",
              "Remove the hint. To bound the state, give the join a range of time, or group by a time bucket")
          : uses("a hint", "which a view does not take", "Remove it");
    } else if (RefusedFunctions.readsTheClock(word)) {
      return clock(word);
    }
    return switch (word) {
      case "TABLESAMPLE" -> chance(word);
      case "MATCH_RECOGNIZE" ->
          uses(
              word,
              DROPS_LATE,
              "Join the table to itself, as in ON b.id = a.id AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' HOUR");
      case "SYSTEM_TIME" ->
          uses(
              "FOR SYSTEM_TIME AS OF",
              "which misses changes that come late",
              "Join a history table ON h.id = o.id AND h.valid_from <= o.ts AND (h.valid_to IS NULL OR o.ts < h.valid_to)");
      case "OVER" -> ofWindow(text, index);
      default -> null;
    };
  }

  private static @Nullable QueryException ofWindow(QueryText text, int index) {
    QueryToken function = text.at(index - 3);
    if (function.is("ROW_NUMBER")) {
      return null;
    }
    return function.is("RANK", "DENSE_RANK")
        ? uses(
            function.upperName(),
            "which Flink cannot keep up to date",
            TOP_N + ". To keep ties, join the table to the MAX of each group")
        : uses(
            "a function with OVER",
            DROPS_LATE,
            "Join the table to itself, as in ON b.k = a.k AND b.ts BETWEEN a.ts - INTERVAL '1' HOUR AND a.ts, and GROUP BY the columns of a. For a group's total, join a subquery that has GROUP BY");
  }

  private static @Nullable QueryException ofCall(QueryText text, int index) {
    String name = text.at(index).upperName();
    if (RefusedFunctions.callReadsTheClock(name)
        || RefusedFunctions.readsTheClock(name)
        || (name.equals("UNIX_TIMESTAMP") && text.at(index + 2).is(")"))) {
      return clock(name);
    } else if (RefusedFunctions.isRandom(name)) {
      return chance(name);
    } else if (text.at(text.next(index + 1, ")") + 1).is("OVER")) {
      return null;
    }
    return switch (name.replaceFirst("_(START|END|ROWTIME|PROCTIME)$", "")) {
      case "TUMBLE" ->
          uses(
              name,
              DROPS_LATE,
              "GROUP BY FLOOR(ts TO HOUR), or another unit. For five minutes, GROUP BY FLOOR(ts TO HOUR), MINUTE(ts) / 5");
      case "HOP", "CUMULATE" ->
          uses(
              name,
              DROPS_LATE,
              "Add CROSS JOIN UNNEST(ARRAY[0, 1, 2]) AS w(n), and GROUP BY TIMESTAMPADD(HOUR, -n, FLOOR(ts TO HOUR))");
      case "SESSION" ->
          uses(name, DROPS_LATE, "Compute the sessions with job: rollup, and read its table");
      case "FIRST_VALUE", "LAST_VALUE", "LAG", "LEAD" -> uses(name, BY_ARRIVAL, TOP_ONE);
      case "ANY_VALUE" -> uses(name, BY_ARRIVAL, "Use MIN or MAX");
      case "LISTAGG", "STRING_AGG", "GROUP_CONCAT" ->
          uses(name, BY_ARRIVAL, "Write ARRAY_JOIN(ARRAY_SORT(ARRAY_AGG(x)), ',')");
      case "ARRAY_AGG" ->
          text.at(index - 2).is("ARRAY_SORT")
                  && text.at(index - 1).is("(")
                  && endsAnArgument(text, index)
              ? null
              : uses(name, BY_ARRIVAL, "Write ARRAY_SORT(ARRAY_AGG(x))");
      case "COLLECT", "JSON_ARRAYAGG", "JSON_OBJECTAGG" ->
          uses(name, BY_ARRIVAL, "Write ARRAY_SORT(ARRAY_AGG(x))");
      case "APPROX_COUNT_DISTINCT" ->
          uses(name, "which cannot take a row back", "Write COUNT(DISTINCT x)");
      default -> null;
    };
  }

  private static boolean endsAnArgument(QueryText text, int call) {
    int after = text.next(call + 1, ")") + 1;
    return text.at(text.at(after).is("FILTER") ? text.next(after + 1, ")") + 1 : after)
        .is(")", ",");
  }

  private static QueryException clock(String name) {
    return uses(
        name,
        "which reads the clock, so its rows would go stale with no change to a table",
        "Keep the time as a column, such as FLOOR(ts TO DAY), and compare it with the clock when you read the view");
  }

  private static QueryException chance(String name) {
    return uses(
        name,
        "which is random, so a row could not be taken back",
        "Use a hash of the row's columns, such as MD5(CAST(id AS STRING))");
  }

  private static QueryException uses(String what, String why, String remedy) {
    return new QueryException("The query uses " + what + ", " + why, remedy);
  }
}
