package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.rows.NestedText;
import io.tidewater.operators.format.internal.values.StrictJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Puts {@code null} in the place of values in JSON, and leaves every other byte as it is. */
final class JsonBlanks {
  private static final byte[] NULL = "null".getBytes(US_ASCII);
  private static final byte[] WITHHELD = ('"' + NestedText.WITHHELD + '"').getBytes(US_ASCII);

  private final Payload text;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private int copiedTo;

  private JsonBlanks(Payload text) {
    this.text = text;
  }

  static byte[] apply(StrictJson json, byte[] bytes, Blanks blanks) throws BadValueException {
    var edit = new JsonBlanks(StrictJson.trimStart(Payload.of(bytes)));
    return json.read(
        edit.text,
        parser -> {
          edit.value(parser, blanks);
          edit.out.write(bytes, edit.copiedTo, bytes.length - edit.copiedTo);
          return edit.out.toByteArray();
        });
  }

  private void value(JsonParser parser, Blanks blanks) throws IOException {
    if (blanks.isNothing()) {
      parser.skipChildren();
    } else if (parser.hasToken(JsonToken.START_OBJECT) && !blanks.sparesNothing()) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        value(parser, blanks.below(name));
      }
    } else if (blanks.isWhole()) {
      if (!blanks.isMark() || !blanks.mark().equals(parser.getValueAsString())) {
        replace(StrictJson.skip(text, parser), NULL);
      }
    } else if (parser.hasToken(JsonToken.START_ARRAY)) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        value(parser, blanks);
      }
    } else if (parser.hasToken(JsonToken.VALUE_STRING)
        && NestedText.mayHoldFields(parser.getText())) {
      replace(StrictJson.skip(text, parser), WITHHELD);
    }
  }

  private void replace(Payload value, byte[] standIn) {
    out.write(text.json(), copiedTo, value.start() - copiedTo);
    out.writeBytes(standIn);
    copiedTo = value.end();
  }
}
