package io.tidewater.operators.side;

/** What was left out of a record so that it would fit into its side topic. */
public enum Omitted {
  NOTHING(""),
  VALUE("value"),
  KEY_AND_VALUE("key,value");

  private final String text;

  Omitted(String text) {
    this.text = text;
  }

  /** The text of the header {@code tidewater.omitted}; empty for a record that has none. */
  public String text() {
    return text;
  }
}
