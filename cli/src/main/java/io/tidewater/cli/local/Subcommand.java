package io.tidewater.cli.local;

import io.tidewater.cli.terminal.ExitCode;

/** One of the commands of {@code tidewater}. Picocli fills in its options first. */
public interface Subcommand {

  /**
   * Does the work. {@link FailureReporter} turns whatever it throws into a message and an exit
   * code.
   */
  ExitCode run(Invocation invocation) throws Exception;
}
