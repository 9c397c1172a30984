package io.tidewater.cli;

import io.tidewater.cli.terminal.ExitCode;

/** One of the commands that {@link Main} lists. Picocli fills in its options first. */
interface Subcommand {

  /** Does the work. {@link Failures} turns whatever it throws into a message and an exit code. */
  ExitCode run(Invocation invocation) throws Exception;
}
