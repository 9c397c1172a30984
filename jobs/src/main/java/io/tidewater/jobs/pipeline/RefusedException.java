package io.tidewater.jobs.pipeline;

import org.jspecify.annotations.Nullable;

/**
 * A command cannot do its work as things stand. The message says why and what to do, ready to
 * print. It has no stack trace, because Flink would print that and bury the message.
 */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RefusedException(String message) {
    this(message, null);
  }

  /** The cause is for the log. */
  public RefusedException(String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
  }
}
