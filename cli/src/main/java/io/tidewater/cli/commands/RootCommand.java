package io.tidewater.cli.commands;

import io.tidewater.cli.terminal.StopSignal;
import java.io.OutputStream;
import java.util.List;

/** The {@code tidewater} command itself, for a subcommand that runs other commands. */
public interface RootCommand {
  /** Runs a command in this JVM, with no variables and no input, and returns its exit code. */
  int runNested(List<String> args, OutputStream out, OutputStream err, StopSignal stop);

  /** The main class of a child process that ends when this one does. */
  Class<?> childMain();
}
