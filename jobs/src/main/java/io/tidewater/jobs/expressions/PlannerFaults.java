package io.tidewater.jobs.expressions;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words what the planner throws for the author of an expression. */
final class PlannerFaults {
  private static final int MAX_LENGTH = 300;
  private static final Pattern UNKNOWN = Pattern.compile("Unknown identifier '(.*)'");

  private PlannerFaults() {}

  static ExpressionException explain(Throwable thrown) {
    Throwable cause = thrown;
    String message = "";
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      cause = each;
      message = Objects.requireNonNullElse(each.getMessage(), message);
    }
    if (cause instanceof StackOverflowError) {
      return SqlTokens.tooLarge("is nested too deeply");
    }
    // The positions are those of the text that the planner was given, which is spaced otherwise.
    String detail =
        message
            .lines()
            .findFirst()
            .orElse("")
            .replaceAll(" at line \\d+, column \\d+|\\. Supported form.*|\\.$", "")
            .replace("\"<EOF>\"", "the end");
    Matcher unknown = UNKNOWN.matcher(detail);
    if (unknown.matches()) {
      return new ExpressionException(
          "names " + unknown.group(1) + ", which is not a column",
          "mind the letter case, and put text in single quotes");
    }
    if (detail.startsWith("Cannot apply '+'") && detail.contains("CHAR")) {
      return new ExpressionException(
          "adds a text with +", "join texts with ||, or CAST the text to a number");
    }
    return new ExpressionException(
        "is not valid: " + detail.substring(0, Math.min(detail.length(), MAX_LENGTH)),
        "write a Flink SQL expression over the columns, with text, dates and times in single quotes");
  }
}
