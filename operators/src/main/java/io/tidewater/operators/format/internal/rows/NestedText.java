package io.tidewater.operators.format.internal.rows;

/**
 * Some producers write an object as JSON inside a string. Where a private field's path leads into
 * such a string, the whole of it is withheld. This is public only for Tidewater's own use.
 */
public final class NestedText {
  /** Its replacement. It is still a string, so the record decodes or fails as before. */
  public static final String WITHHELD = "{}";

  private NestedText() {}

  /** Whether the text begins as an object or an array does. */
  public static boolean mayHoldFields(CharSequence text) {
    int first = text.chars().filter(each -> !Character.isWhitespace(each)).findFirst().orElse(0);
    return first == '{' || first == '[';
  }
}
