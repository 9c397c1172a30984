package io.tidewater.operators.side;

/** The part of a record that was left out of its copy in a side topic, and why. */
public enum Omitted {
  NOTHING("", ""),
  /** It did not fit the topic. */
  VALUE("value", "too-large"),
  /** It did not fit even without its value. Its headers are left out too. */
  KEY_AND_VALUE("key,value", "too-large"),
  /** The value does not parse, so its private fields could not be taken out. */
  PRIVATE("private", "private"),
  /** All but its coordinates, since it is an erased subject's. */
  ERASED("erased", "erased");

  private final String text;
  private final String ignoredAs;

  Omitted(String text, String ignoredAs) {
    this.text = text;
    this.ignoredAs = ignoredAs;
  }

  /** The text of the header {@code tidewater.omitted}; empty for a record that has none. */
  public String text() {
    return text;
  }

  /** The word under which a reader counts such a record as ignored. */
  public String ignoredAs() {
    return ignoredAs;
  }
}
