package io.tidewater.operators.decode;

import org.jspecify.annotations.Nullable;

/**
 * A service that decoding needs gives no answer. The record is not at fault: try it again later.
 */
public final class UnavailableException extends Exception {
  private static final long serialVersionUID = 1L;

  /** The message names the service and the fault, and holds no secret. */
  public UnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
