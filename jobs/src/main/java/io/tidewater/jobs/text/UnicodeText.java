package io.tidewater.jobs.text;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Decodes UTF-8, or the UTF-16 or UTF-32 that a byte order mark names. Nothing is guessed. */
public final class UnicodeText {
  private UnicodeText() {}

  /** The text, without its byte order mark. */
  public static String decode(byte[] bytes) throws NotTextException {
    var reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes));
    var decoded = new StringWriter();
    try {
      reader.transferTo(decoded);
    } catch (IOException malformed) {
      // The reader does not say where it stopped. A lenient decoding marks the place.
      String marked = new String(bytes, reader.getEncoding());
      refuseZeros(marked);
      throw new NotTextException(
          "is not valid " + reader.getEncoding() + " text", lineOf(marked, '\uFFFD'));
    }
    String text = decoded.toString();
    refuseZeros(text);
    return text;
  }

  /** The line, counted from 1, on which a character first occurs. */
  public static int lineOf(String text, int codePoint) {
    return (int) Math.max(1, text.substring(0, text.indexOf(codePoint) + 1).lines().count());
  }

  private static void refuseZeros(String text) throws NotTextException {
    if (text.indexOf('\0') >= 0) {
      throw new NotTextException(
          "has zero bytes, like UTF-16 or UTF-32 without a byte order mark", lineOf(text, '\0'));
    }
  }
}
