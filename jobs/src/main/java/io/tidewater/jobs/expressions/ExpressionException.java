package io.tidewater.jobs.expressions;

/** An expression cannot be used. The message is worded to follow the name of its option. */
public final class ExpressionException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String remedy;

  ExpressionException(String problem, String remedy) {
    super(problem, null, false, false);
    this.remedy = remedy;
  }

  public String remedy() {
    return remedy;
  }
}
