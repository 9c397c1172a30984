package io.tidewater.sinks.model;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A text that may be too long for one table property: Hive refuses a value past 4,000 characters.
 * It goes on in {@code <name>.1}, {@code <name>.2} and so on. Each piece but the last ends in a
 * backslash, so pieces that are left over from a longer text do no harm.
 */
public final class LongProperty {
  private static final int PIECE = 3900;
  private static final String GOES_ON = "\\";

  private LongProperty() {}

  /** The properties that hold a text, which may not end in a backslash. */
  public static Map<String, String> split(String name, String text) {
    Map<String, String> pieces = new LinkedHashMap<>();
    int start = 0;
    for (; text.length() - start > PIECE; start += PIECE) {
      pieces.put(nameOf(name, pieces.size()), text.substring(start, start + PIECE) + GOES_ON);
    }
    pieces.put(nameOf(name, pieces.size()), text.substring(start));
    return pieces;
  }

  /** The whole text; empty if there is none. */
  public static String read(Map<String, String> properties, String name) {
    StringBuilder text = new StringBuilder();
    for (int number = 0; ; number++) {
      String piece = properties.getOrDefault(nameOf(name, number), "");
      if (!piece.endsWith(GOES_ON)) {
        return text.append(piece).toString();
      }
      text.append(piece, 0, piece.length() - GOES_ON.length());
    }
  }

  private static String nameOf(String name, int number) {
    return number == 0 ? name : name + "." + number;
  }
}
