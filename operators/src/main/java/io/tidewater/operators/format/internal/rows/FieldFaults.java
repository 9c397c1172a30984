package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonStreamContext;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.nio.CharBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** Words what is wrong with a JSON record, and where. */
final class FieldFaults {
  private static final int NAME_CHARACTERS = 80;
  private static final int PATH_CHARACTERS = 300;

  private FieldFaults() {}

  /** The current token is of the wrong kind. */
  static BadValueException expected(String expected, ValueCursor cursor) throws IOException {
    String found =
        switch (cursor.token()) {
          case START_OBJECT -> "an object";
          case START_ARRAY -> "an array";
          case VALUE_STRING -> Excerpts.quote(text(cursor));
          default -> Excerpts.shorten(text(cursor), NAME_CHARACTERS);
        };
    String kind = cursor.token().isStructStart() ? ", found " + found : "";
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

  /**
   * Where the parser is, such as {@code items[2].price}; empty at the top. It ends before a name
   * that may not be shown.
   */
  static String path(ValueCursor cursor, ReasonPrivacy discretion) {
    Deque<String> steps = new ArrayDeque<>();
    for (JsonStreamContext at = cursor.context(); at != null; at = at.getParent()) {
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
  static CharBuffer text(ValueCursor cursor) throws IOException {
    return CharBuffer.wrap(cursor.textCharacters(), cursor.textOffset(), cursor.textLength());
  }
}
