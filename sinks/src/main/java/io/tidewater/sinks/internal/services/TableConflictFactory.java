package io.tidewater.sinks.internal.services;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.internal.ConflictException;

/** Creates the exception that users catch. */
public final class TableConflictFactory implements ConflictException.Factory {
  @Override
  public ConflictException create(String message) {
    return new TableConflictException(message);
  }
}
