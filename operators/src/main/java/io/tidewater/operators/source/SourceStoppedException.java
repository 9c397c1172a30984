package io.tidewater.operators.source;

import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * Reading on would lose records, put them in the wrong order, or go against the job's settings. The
 * message says why and what to do. A job that meets this stops without restarting.
 */
public final class SourceStoppedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SourceStoppedException(String message) {
    super(message);
  }

  SuppressRestartsException withoutRestart() {
    return new SuppressRestartsException(this);
  }
}
