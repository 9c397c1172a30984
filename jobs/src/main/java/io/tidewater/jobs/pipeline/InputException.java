package io.tidewater.jobs.pipeline;

/** A pipeline cannot start on its input. The message says why and what to do, ready to print. */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public InputException(String message) {
    super(message);
  }
}
