package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.StrictJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.Predicate;

/**
 * Takes certain texts out of JSON, and leaves every other byte as it is. A field that has one as
 * its name or value goes, and an element of a list becomes null.
 */
final class JsonMentions {
  private final Payload text;
  private final Predicate<String> isUnwanted;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private int copiedTo;

  private JsonMentions(Payload text, Predicate<String> isUnwanted) {
    this.text = text;
    this.isUnwanted = isUnwanted;
  }

  /** Only the values that the scope covers are looked at. */
  static byte[] remove(StrictJson json, byte[] bytes, Blanks scope, Predicate<String> isUnwanted)
      throws BadValueException {
    var edit = new JsonMentions(StrictJson.trimStart(Payload.of(bytes)), isUnwanted);
    return json.read(
        edit.text,
        parser -> {
          edit.value(parser, scope);
          edit.cut(bytes.length, bytes.length);
          return edit.out.toByteArray();
        });
  }

  private void value(JsonParser parser, Blanks scope) throws IOException {
    if (scope.isNothing()) {
      parser.skipChildren();
    } else if (parser.hasToken(JsonToken.START_OBJECT)) {
      object(parser, scope);
    } else if (parser.hasToken(JsonToken.START_ARRAY)) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        value(parser, scope);
      }
    } else if (isMention(parser, scope)) {
      Payload element = StrictJson.skip(text, parser);
      cut(element.start(), element.end());
      out.writeBytes("null".getBytes(US_ASCII));
    }
  }

  private void object(JsonParser parser, Blanks scope) throws IOException {
    boolean hasKeptOne = false;
    int lastEnd = 0;
    parser.nextToken();
    while (parser.hasToken(JsonToken.FIELD_NAME)) {
      String name = parser.currentName();
      int start = StrictJson.tokenStart(text, parser);
      Blanks inside = scope.below(name);
      parser.nextToken();
      boolean goes = (inside.isWhole() && isUnwanted.test(name)) || isMention(parser, inside);
      if (goes) {
        parser.skipChildren();
      } else {
        value(parser, inside);
      }
      int end = StrictJson.since(start, text, parser).end();
      parser.nextToken();
      // A field takes the comma before it along, and a first one the comma after it.
      if (goes && hasKeptOne) {
        cut(lastEnd, end);
      } else if (goes) {
        cut(start, StrictJson.tokenStart(text, parser));
      }
      hasKeptOne |= !goes;
      lastEnd = end;
    }
  }

  private boolean isMention(JsonParser parser, Blanks scope) throws IOException {
    return scope.isWhole()
        && (parser.hasToken(JsonToken.VALUE_STRING) || parser.currentToken().isNumeric())
        && isUnwanted.test(parser.getText());
  }

  private void cut(int from, int to) {
    out.write(text.json(), copiedTo, from - copiedTo);
    copiedTo = to;
  }
}
