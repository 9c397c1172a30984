package io.tidewater.cli.broker;

/** How long a command needs the embedded broker. This decides which commands can share it. */
public enum LeaseTerm {
  /** A brief command. It uses another command's broker if it can, and never shares its own. */
  SHORT,
  /**
   * A job. It uses only the broker of {@code tidewater broker}, and shares its own with brief
   * commands.
   */
  LONG,
  /**
   * {@code tidewater broker} itself. It always starts the broker, and shares it with every command.
   */
  HOST
}
