package io.tidewater.jobs.text;

/** A line of a file cannot be decoded. The message completes "this line", and never quotes it. */
public final class NotTextException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int line;

  NotTextException(String fault, int line) {
    super(fault);
    this.line = line;
  }

  /** The line, counted from 1. */
  public int line() {
    return line;
  }
}
