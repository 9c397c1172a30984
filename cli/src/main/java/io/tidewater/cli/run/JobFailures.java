package io.tidewater.cli.run;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.view.query.QueryFailures;
import io.tidewater.operators.source.SourceStoppedException;
import io.tidewater.sinks.TableConflictException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.client.JobInitializationException;
import org.apache.flink.util.SerializedThrowable;

/** Finds the sentence that a user needs among the layers of a Flink failure. */
final class JobFailures {
  private static final int MAX_CAUSES = 30;

  private JobFailures() {}

  static CommandException explain(Throwable failure, Path log) {
    List<Throwable> causes = causes(failure);
    for (Throwable cause : causes) {
      if (isStop(cause)) {
        return CommandException.failed(String.valueOf(cause.getMessage()), failure);
      }
    }
    String hint =
        causes.stream().anyMatch(JobInitializationException.class::isInstance)
            ? "\nIf its Flink state cannot be restored, use --from-table to start without it."
            : "";
    return CommandException.failed(
        "The job failed: " + summary(failure) + hint + "\nThe details are in " + log, failure);
  }

  /** The innermost message that Tidewater wrote, which names what failed; else the root cause. */
  static String summary(Throwable failure) {
    List<Throwable> causes = causes(failure);
    Optional<String> ofQuery =
        causes.stream().flatMap(cause -> QueryFailures.explain(cause).stream()).findFirst();
    if (ofQuery.isPresent()) {
      return ofQuery.get();
    }
    String text = causes.get(causes.size() - 1).toString();
    for (Throwable cause : causes) {
      StackTraceElement[] trace = cause.getStackTrace();
      if (cause.getMessage() != null
          && (cause instanceof RefusedException
              || (trace.length > 0 && trace[0].getClassName().startsWith("io.tidewater.")))) {
        text = cause.getMessage();
      }
    }
    return text.lines().findFirst().orElse("");
  }

  /** Whether the job stopped itself, and says why. */
  static boolean isDeliberate(Throwable failure) {
    return causes(failure).stream().anyMatch(JobFailures::isStop);
  }

  private static boolean isStop(Throwable cause) {
    return cause instanceof TableConflictException || cause instanceof SourceStoppedException;
  }

  private static List<Throwable> causes(Throwable failure) {
    List<Throwable> causes = new ArrayList<>();
    Throwable cause = failure;
    while (cause != null && causes.size() < MAX_CAUSES) {
      cause = SerializedThrowable.get(cause, JobFailures.class.getClassLoader());
      causes.add(cause);
      cause = cause.getCause();
    }
    return causes;
  }
}
