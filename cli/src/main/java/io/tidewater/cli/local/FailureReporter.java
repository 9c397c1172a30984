package io.tidewater.cli.local;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.view.query.QueryFailures;
import org.slf4j.LoggerFactory;

/** Turns what a command throws into a message and an exit code. Stack traces go to the log. */
final class FailureReporter {
  private static final int MAX_CAUSES = 20;

  private FailureReporter() {}

  static ExitCode report(Throwable failure, Invocation invocation) {
    if (failure instanceof OutputClosedException) {
      return ExitCode.DONE;
    }
    if (UserErrors.isBadInput(failure)) {
      return tell(failure, ExitCode.BAD_USAGE, invocation);
    }
    if (failure instanceof CommandException known) {
      return tell(failure, known.exitCode(), invocation);
    }
    if (UserErrors.explainsItself(failure)) {
      return tell(failure, ExitCode.FAILED, invocation);
    }
    invocation
        .terminal()
        .note(QueryFailures.explain(failure).orElseGet(() -> "Failed: " + summary(failure)));
    try {
      invocation.terminal().note("The details are in " + invocation.logFile());
      log(failure);
    } catch (CommandException noLog) {
      invocation.terminal().note(String.valueOf(noLog.getMessage()));
    }
    return ExitCode.FAILED;
  }

  private static ExitCode tell(Throwable failure, ExitCode exitCode, Invocation invocation) {
    invocation.terminal().note(String.valueOf(failure.getMessage()));
    if (invocation.isLogging()) {
      log(failure);
    }
    return exitCode;
  }

  private static void log(Throwable failure) {
    LoggerFactory.getLogger(FailureReporter.class).error("The command failed", failure);
  }

  // One line, because some messages hold a remote stack trace.
  private static String summary(Throwable failure) {
    Throwable root = failure;
    for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    return root.toString().lines().findFirst().orElse("");
  }
}
