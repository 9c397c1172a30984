package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.rows.NestedText;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Puts {@code null} in the place of values in JSON, and leaves every other byte as it is. */
final class JsonBlanks {
  private static final byte[] NULL = "null".getBytes(US_ASCII);
  private static final byte[] WITHHELD = ('"' + NestedText.WITHHELD + '"').getBytes(US_ASCII);

  private final JsonPayload text;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private int copiedTo;

  private JsonBlanks(JsonPayload text) {
    this.text = text;
  }

  static byte[] apply(PayloadParser json, JsonPayload text, Blanks blanks)
      throws BadValueException {
    byte[] bytes = text.json();
    var edit = new JsonBlanks(text.trimStart());
    return json.readJson(
        edit.text,
        cursor -> {
          edit.value(cursor, blanks);
          edit.out.write(bytes, edit.copiedTo, bytes.length - edit.copiedTo);
          return edit.out.toByteArray();
        });
  }

  private void value(JsonCursor cursor, Blanks blanks) throws IOException {
    if (blanks.isNothing()) {
      cursor.skipChildren();
    } else if (cursor.isAt(JsonToken.START_OBJECT) && !blanks.sparesNothing()) {
      for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
        cursor.next();
        value(cursor, blanks.below(name));
      }
    } else if (blanks.isWhole()) {
      if (!blanks.isMark() || !isText(blanks.mark(), cursor)) {
        replace(cursor.skipValue(), NULL);
      }
    } else if (cursor.isAt(JsonToken.START_ARRAY)) {
      while (cursor.next() != JsonToken.END_ARRAY) {
        value(cursor, blanks);
      }
    } else if (cursor.isAt(JsonToken.VALUE_STRING) && NestedText.mayHoldFields(cursor.text())) {
      replace(cursor.skipValue(), WITHHELD);
    }
  }

  private static boolean isText(String text, JsonCursor cursor) throws IOException {
    return cursor.token().isScalarValue()
        && !cursor.isAt(JsonToken.VALUE_NULL)
        && text.equals(cursor.text());
  }

  private void replace(JsonPayload value, byte[] standIn) {
    out.write(text.json(), copiedTo, value.start() - copiedTo);
    out.writeBytes(standIn);
    copiedTo = value.end();
  }
}
