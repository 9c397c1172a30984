package io.tidewater.operators.format.internal.text;

/** Short, printable pieces of input, for the reasons of dead letters. */
public final class Excerpts {
  private static final int QUOTED_CHARACTERS = 48;

  private Excerpts() {}

  /** The beginning of the text, in quotes. */
  public static String quote(CharSequence text) {
    return '"' + shorten(text, QUOTED_CHARACTERS) + '"';
  }

  /** At most {@code limit} characters, with controls and halves of surrogate pairs escaped. */
  public static String shorten(CharSequence text, int limit) {
    StringBuilder excerpt = new StringBuilder();
    int index = 0;
    while (index < text.length() && excerpt.length() < limit) {
      int codePoint = Character.codePointAt(text, index);
      index += Character.charCount(codePoint);
      if (Character.isISOControl(codePoint)
          || Character.getType(codePoint) == Character.SURROGATE) {
        excerpt.append(String.format("\\u%04x", codePoint));
      } else {
        excerpt.appendCodePoint(codePoint);
      }
    }
    return index < text.length() ? excerpt + "..." : excerpt.toString();
  }
}
