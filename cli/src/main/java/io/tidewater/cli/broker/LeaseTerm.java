package io.tidewater.cli.broker;

/** How long a command needs the embedded broker, which decides whom it shares it with. */
public enum LeaseTerm {
  /** Borrows from a longer owner, and lends to nobody: others wait their turn. */
  SHORT,
  /** Borrows only from {@code tidewater broker}, and lends to short commands. */
  LONG,
  /** Never borrows, and lends to everybody. */
  HOST
}
