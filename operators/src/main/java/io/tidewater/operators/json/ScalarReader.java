package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.TextParser;
import java.io.IOException;

/** Reads a string, number or boolean as one type. Only its text counts, not its quotes. */
final class ScalarReader {
  final int slot;

  private final TextParser type;

  /** {@code 1234} and {@code true} happen to be valid base64, but were not meant as such. */
  private final boolean needsQuotes;

  ScalarReader(ColumnType type, int slot) {
    this.slot = slot;
    this.type = TextParser.of(type);
    this.needsQuotes = type == Simple.BINARY || type instanceof Fixed;
  }

  /** Reads the current token, which is not null, and leaves the parser on it. */
  Object read(JsonParser parser) throws IOException, BadValueException {
    JsonToken token = parser.currentToken();
    if (token != JsonToken.VALUE_STRING && (needsQuotes || token.isStructStart())) {
      throw Faults.expected(type.expected(), parser);
    }
    char[] text = parser.getTextCharacters();
    int start = parser.getTextOffset();
    return type.parse(text, start, start + parser.getTextLength());
  }
}
