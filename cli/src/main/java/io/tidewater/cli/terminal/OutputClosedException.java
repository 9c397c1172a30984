package io.tidewater.cli.terminal;

import java.io.IOException;

/** Whoever read standard output has stopped, as {@code head} does. The command ends quietly. */
public final class OutputClosedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  OutputClosedException(IOException cause) {
    super(cause);
  }
}
