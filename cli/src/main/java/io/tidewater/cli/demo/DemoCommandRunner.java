package io.tidewater.cli.demo;

import java.util.List;

/** Runs {@code tidewater} commands on the demo's home, in this process. */
public interface DemoCommandRunner {

  /** Returns the standard output, and throws a {@code CommandException} if the command fails. */
  String run(List<String> arguments);
}
