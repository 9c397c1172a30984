package io.tidewater.operators.decode;

/** Says why input cannot become a row. It has no stack trace: bad input is routine. */
public final class BadValueException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public BadValueException(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  /** The reason, worded for a dead letter. */
  public String reason() {
    return reason;
  }

  /** The same fault, with the place where it was found in front. */
  public BadValueException at(String place) {
    return place.isEmpty() ? this : new BadValueException(place + ": " + reason);
  }
}
