package io.tidewater.operators.format.internal.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.Excerpts;
import java.util.regex.Pattern;

/**
 * A fault in the syntax of JSON text. It is described from its place and the bytes there, since the
 * wording of Jackson's messages may change with any release.
 *
 * @param offset from the start of the text
 * @param isCutOff whether the text ends inside a value
 */
record JsonSyntaxFault(JsonPayload text, int offset, boolean isCutOff) {
  private static final int SHOWN_ON_EACH_SIDE = 12;

  /** The escape of a surrogate that has no partner, at the end of a field's name or inside it. */
  private static final Pattern LONE_SURROGATE =
      Pattern.compile(
          "(?i)\\\\ud[89ab]\\p{XDigit}{2}(?!\\\\ud[c-f])"
              + "|(?<!\\\\ud[89ab]\\p{XDigit}{2})\\\\ud[c-f]\\p{XDigit}{2}");

  static JsonSyntaxFault of(JsonProcessingException cause, JsonPayload text, JsonCursor cursor) {
    JsonLocation location = cause.getLocation();
    int offset = location == null ? 0 : (int) Math.max(0, location.getByteOffset());
    boolean isCutOff =
        cause instanceof JsonEOFException
            || (offset >= text.length() && !cursor.context().inRoot());
    return new JsonSyntaxFault(text, offset, isCutOff);
  }

  /** Says what is wrong. The wording for private records gives only the place. */
  BadValueException toBadValue() {
    String place = "invalid JSON near byte " + offset;
    return new BadValueException(place + ": " + detail(), place);
  }

  private String detail() {
    if (isCutOff) {
      return "unexpected end-of-input";
    }
    int to = Math.min(text.length(), offset + SHOWN_ON_EACH_SIDE);
    int from = Math.max(0, Math.min(to, offset) - SHOWN_ON_EACH_SIDE);
    String around = new String(text.json(), text.start() + from, to - from, UTF_8);
    String shown = "the text there is " + Excerpts.quote(around);
    return LONE_SURROGATE.matcher(around).find()
        ? shown + ", which has half of a surrogate pair"
        : shown;
  }
}
