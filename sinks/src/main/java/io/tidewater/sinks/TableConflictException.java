package io.tidewater.sinks;

import io.tidewater.sinks.internal.ConflictException;

/**
 * The table is not in a state that the job can write to, and trying again will not help. The
 * message says why and what to do. A job that meets this stops without restarting.
 */
public final class TableConflictException extends ConflictException {
  private static final long serialVersionUID = 1L;

  public TableConflictException(String message) {
    super(message);
  }
}
