package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.BiPredicate;

/**
 * Takes certain texts out of JSON, and leaves every other byte as it is. A field that has one as
 * its name or value goes, and an element of a list becomes null.
 */
final class JsonMentions {
  private final JsonPayload text;
  private final BiPredicate<String, String> isUnwanted;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private int copiedTo;

  private JsonMentions(JsonPayload text, BiPredicate<String, String> isUnwanted) {
    this.text = text;
    this.isUnwanted = isUnwanted;
  }

  /**
   * Only the values that the scope covers are tested, each after the name of the field around it,
   * and a name after an empty one.
   */
  static byte[] remove(
      PayloadParser json, JsonPayload text, Blanks scope, BiPredicate<String, String> isUnwanted)
      throws BadValueException {
    byte[] bytes = text.json();
    var edit = new JsonMentions(text.trimStart(), isUnwanted);
    return json.readJson(
        edit.text,
        cursor -> {
          edit.value(cursor, scope, "");
          edit.cut(bytes.length, bytes.length);
          return edit.out.toByteArray();
        });
  }

  private void value(JsonCursor cursor, Blanks scope, String field) throws IOException {
    if (scope.isNothing()) {
      cursor.skipChildren();
    } else if (cursor.isAt(JsonToken.START_OBJECT)) {
      object(cursor, scope);
    } else if (cursor.isAt(JsonToken.START_ARRAY)) {
      while (cursor.next() != JsonToken.END_ARRAY) {
        value(cursor, scope, field);
      }
    } else if (isMention(cursor, scope, field)) {
      JsonPayload element = cursor.skipValue();
      cut(element.start(), element.end());
      out.writeBytes("null".getBytes(US_ASCII));
    }
  }

  private void object(JsonCursor cursor, Blanks scope) throws IOException {
    boolean hasKeptOne = false;
    int lastEnd = 0;
    cursor.next();
    while (cursor.isAt(JsonToken.FIELD_NAME)) {
      String name = cursor.name();
      int start = cursor.position();
      Blanks inside = scope.below(name);
      cursor.next();
      boolean goes =
          (inside.isWhole() && isUnwanted.test("", name)) || isMention(cursor, inside, name);
      if (goes) {
        cursor.skipChildren();
      } else {
        value(cursor, inside, name);
      }
      int end = cursor.since(start).end();
      cursor.next();
      // A field takes the comma before it along, and a first one the comma after it.
      if (goes && hasKeptOne) {
        cut(lastEnd, end);
      } else if (goes) {
        cut(start, cursor.position());
      }
      hasKeptOne |= !goes;
      lastEnd = end;
    }
  }

  private boolean isMention(JsonCursor cursor, Blanks scope, String field) throws IOException {
    return scope.isWhole()
        && (cursor.isAt(JsonToken.VALUE_STRING) || cursor.token().isNumeric())
        && isUnwanted.test(field, cursor.text());
  }

  private void cut(int from, int to) {
    out.write(text.json(), copiedTo, from - copiedTo);
    copiedTo = to;
  }
}
