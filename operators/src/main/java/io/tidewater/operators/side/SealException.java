package io.tidewater.operators.side;

/** A sealed record cannot be opened. The message says what to do, and is fit to show to a user. */
public final class SealException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SealException(String message) {
    super(message);
  }
}
