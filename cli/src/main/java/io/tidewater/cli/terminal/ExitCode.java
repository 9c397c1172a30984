package io.tidewater.cli.terminal;

/** How a command ended. */
public enum ExitCode {
  DONE(0),
  /** It failed, or a check found a fault. */
  FAILED(1),
  /** Bad usage or a bad pipeline file. */
  BAD_USAGE(2);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  /** The status of the process. */
  public int number() {
    return number;
  }
}
