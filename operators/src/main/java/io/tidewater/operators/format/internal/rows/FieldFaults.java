package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.Excerpts;
import java.io.IOException;
import java.nio.CharBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Words what is wrong with a JSON record, and where. */
final class FieldFaults {
  private static final int NAME_CHARACTERS = 80;
  private static final int PATH_CHARACTERS = 300;
  private static final int MESSAGE_CHARACTERS = 200;

  /** Where Jackson's messages turn to its own settings, which our users cannot reach. */
  private static final List<String> JACKSON_ASIDES =
      List.of(": enable `", " (start marker", " (for ", " (not recognized", " (consider enabling");

  private FieldFaults() {}

  /** The current token is of the wrong kind. */
  static BadValueException expected(String expected, JsonParser parser) throws IOException {
    String found =
        switch (parser.currentToken()) {
          case START_OBJECT -> "an object";
          case START_ARRAY -> "an array";
          case VALUE_STRING -> Excerpts.quote(text(parser));
          default -> Excerpts.shorten(text(parser), NAME_CHARACTERS);
        };
    String kind = parser.currentToken().isStructStart() ? ", found " + found : "";
    return new BadValueException(
        "expected " + expected + ", found " + found, "expected " + expected + kind);
  }

  /** The path in front of a discreet reason ends before the field, so that reason names it. */
  static BadValueException unknownField(String name, String advice) {
    return new BadValueException(
        "no column takes this field, and " + advice,
        "no column takes the field " + Excerpts.quote(name) + ", and " + advice);
  }

  static BadValueException repeatedField() {
    return new BadValueException("the field is given twice");
  }

  static BadValueException malformed(JsonProcessingException cause) {
    String message = String.valueOf(cause.getOriginalMessage());
    if (cause instanceof StreamConstraintsException) {
      return new BadValueException("past a limit: " + message.replaceFirst(", from `.*`", ""));
    }
    for (String aside : JACKSON_ASIDES) {
      int index = message.indexOf(aside);
      message = index < 0 ? message : message.substring(0, index);
    }
    JsonLocation location = cause.getLocation();
    String fault =
        "invalid JSON" + (location == null ? "" : " near byte " + location.getByteOffset());
    return new BadValueException(
        fault + ": " + Excerpts.shorten(message, MESSAGE_CHARACTERS), fault);
  }

  /**
   * Where the parser is, such as {@code items[2].price}; empty at the top. It ends before a name
   * that may not be shown.
   */
  static String path(JsonParser parser, ReasonPrivacy discretion) {
    Deque<String> steps = new ArrayDeque<>();
    for (JsonStreamContext at = parser.getParsingContext(); at != null; at = at.getParent()) {
      if (at.inArray() && at.hasCurrentIndex()) {
        steps.push("[" + at.getCurrentIndex() + "]");
      } else if (at.inObject() && at.hasCurrentName() && !discretion.mayShow(at.getCurrentName())) {
        steps.clear();
      } else if (at.inObject() && at.hasCurrentName()) {
        String name = at.getCurrentName();
        String dot = at.getParent().inRoot() ? "" : ".";
        steps.push(dot + (name.isEmpty() ? "\"\"" : Excerpts.shorten(name, NAME_CHARACTERS)));
      }
    }
    return Excerpts.shorten(String.join("", steps), PATH_CHARACTERS);
  }

  /** A view of the current token's text, valid until the parser moves. */
  static CharBuffer text(JsonParser parser) throws IOException {
    return CharBuffer.wrap(
        parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
  }
}
