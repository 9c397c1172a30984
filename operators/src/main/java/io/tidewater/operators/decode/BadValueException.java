package io.tidewater.operators.decode;

/** Says why input cannot become a row. It has no stack trace: bad input is routine. */
public final class BadValueException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final String withoutValues;

  /** A fault whose reason quotes nothing from the record. */
  public BadValueException(String reason) {
    this(reason, reason);
  }

  /** A fault whose reason quotes the record, with a second wording that does not. */
  public BadValueException(String reason, String withoutValues) {
    super(reason, null, false, false);
    this.reason = reason;
    this.withoutValues = withoutValues;
  }

  /** The reason, worded for a dead letter. */
  public String reason() {
    return reason;
  }

  /** The same fault, worded for a record that may hold private values. */
  public BadValueException withoutValues() {
    return new BadValueException(withoutValues);
  }

  /** The same fault, with the place where it was found in front. */
  public BadValueException at(String place) {
    return place.isEmpty()
        ? this
        : new BadValueException(place + ": " + reason, place + ": " + withoutValues);
  }

  /** The same fault, with what was expected and what was found in front. */
  public BadValueException expected(String expected, String found) {
    return new BadValueException(
        "expected " + expected + ", found " + found + ": " + reason,
        "expected " + expected + ": " + withoutValues);
  }
}
