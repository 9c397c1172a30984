package io.tidewater.jobs.view.query;

import java.time.DateTimeException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableException;
import org.apache.flink.util.ExceptionUtils;

/** Recognises a failure of a running query on one of its rows, which Flink does not explain. */
public final class QueryFailures {
  /** The classes that the planner generates for a query's expressions and conditions. */
  private static final Pattern GENERATED =
      Pattern.compile("((Stream|Batch)Exec(Calc|Correlate)|ConditionFunction)\\$\\d+.*");

  private QueryFailures() {}

  /** The cause and the remedy, without the row's values; empty for any other failure. */
  public static Optional<String> explain(Throwable failure) {
    return ExceptionUtils.findThrowable(failure, QueryFailures::isOfAValue)
        .map(
            cause ->
                (cause instanceof ArithmeticException
                        ? "The view's query divided by zero, or a number in it overflowed."
                        : "The view's query could not convert a value.")
                    + " Nothing wrong was written. The row may be one that exists only while changes are applied, such as a group that is half counted."
                    + " Write x / NULLIF(y, 0) and TRY_CAST, and start the job again.");
  }

  /** On its way up, the failure of any later operator passes through the generated code too. */
  private static boolean isOfAValue(Throwable cause) {
    return (cause instanceof ArithmeticException
            || cause instanceof NumberFormatException
            || cause instanceof DateTimeException
            || cause instanceof TableException)
        && Stream.of(cause.getStackTrace())
            .map(StackTraceElement::getClassName)
            .takeWhile(name -> !name.startsWith("org.apache.flink.streaming."))
            .anyMatch(GENERATED.asMatchPredicate());
  }
}
