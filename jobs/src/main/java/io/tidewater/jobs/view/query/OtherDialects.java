package io.tidewater.jobs.view.query;

import java.util.Optional;

/** Gives Flink's spelling for a habit from another SQL that the planner has rejected. */
final class OtherDialects {
  private OtherDialects() {}

  /** Takes the planner's message, and the index of the token that it points at. */
  static Optional<String> remedy(String detail, QueryText text, int index) {
    QueryToken token = text.at(index);
    if (detail.endsWith("is not being grouped")) {
      return Optional.of(
          "Put it in an aggregate or in GROUP BY, which takes the expression itself, and not its number or its alias");
    } else if (detail.startsWith("Interval field value")) {
      return Optional.of("Give the number of digits, as in INTERVAL '120' MINUTE(3)");
    } else if (detail.startsWith("Lexical error")) {
      return Optional.of(
          "Retype that character. Text from a web page may have no-break spaces and curly quotes");
    } else if (token.is(":")) {
      return Optional.of("Write CAST(x AS DOUBLE), and not x::DOUBLE");
    } else if (detail.startsWith("Encountered")
        && text.first(i -> hasUnitInText(text, i)).isName()) {
      return Optional.of("Put an interval's unit after the quotes, as in INTERVAL '1' HOUR");
    } else if (!text.isCall(index)) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (token.upperName()) {
          case "DATE_TRUNC", "TIMESTAMP_TRUNC" -> "Write FLOOR(ts TO DAY), or another unit";
          case "DATE" -> "Write CAST(ts AS DATE)";
          case "MEDIAN", "PERCENTILE_CONT", "APPROX_PERCENTILE", "PERCENTILE_APPROX" ->
              "Write PERCENTILE(x, 0.5)";
          case "COUNT_IF", "COUNTIF" -> "Write COUNT(*) FILTER (WHERE x > 0)";
          default -> null;
        });
  }

  private static boolean hasUnitInText(QueryText text, int index) {
    return text.at(index).is("INTERVAL") && text.at(index + 1).text().matches("'\\d+ \\p{Alpha}+'");
  }
}
