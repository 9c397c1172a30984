package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.TextParser;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a string, number or boolean as one type. */
final class ScalarReader {
  private static final Map<String, Object> FLOATS =
      Map.of(
          "NaN",
          Float.NaN,
          "Infinity",
          Float.POSITIVE_INFINITY,
          "-Infinity",
          Float.NEGATIVE_INFINITY);
  private static final Map<String, Object> DOUBLES =
      Map.of(
          "NaN",
          Double.NaN,
          "Infinity",
          Double.POSITIVE_INFINITY,
          "-Infinity",
          Double.NEGATIVE_INFINITY);

  final int slot;

  private final boolean isString;
  private final TextParser type;
  private final TextParser unquoted;
  private final Map<String, Object> nonFinite;

  /** {@code 1234} and {@code true} happen to be valid base64, but were not meant as such. */
  private final boolean needsQuotes;

  ScalarReader(ColumnType type, ColumnOptions options, int slot) {
    this.slot = slot;
    this.isString = type == Simple.STRING;
    this.type = TextParser.of(Column.of("", type).with(options));
    // A number is a number, even where strings are base64.
    this.unquoted = type instanceof Decimal ? TextParser.of(type) : this.type;
    this.nonFinite = type == Simple.FLOAT ? FLOATS : type == Simple.DOUBLE ? DOUBLES : Map.of();
    this.needsQuotes = type == Simple.BINARY || type instanceof Fixed;
  }

  /** Reads the current token, which is not null, and leaves the parser on it. */
  Object read(JsonParser parser, boolean hasSchema) throws IOException, BadValueException {
    JsonToken token = parser.currentToken();
    if (token != JsonToken.VALUE_STRING && (needsQuotes || token.isStructStart())) {
      throw Faults.expected(type.expected(), parser);
    }
    // Without a schema, these words more likely stand for a missing value.
    if (hasSchema && token == JsonToken.VALUE_STRING && !nonFinite.isEmpty()) {
      Object value = nonFinite.get(parser.getText());
      if (value != null) {
        return value;
      }
    }
    char[] text = parser.getTextCharacters();
    int start = parser.getTextOffset();
    return (token == JsonToken.VALUE_STRING ? type : unquoted)
        .parse(text, start, start + parser.getTextLength());
  }

  /** Reads the same from plain text. Null to give the record up. */
  @Nullable Object skim(PlainText text, boolean isQuoted) throws BadValueException {
    if (isString) {
      return text.string();
    }
    char[] characters = text.characters();
    return characters == null || (needsQuotes && !isQuoted)
        ? null
        : (isQuoted ? type : unquoted).parse(characters, 0, text.length());
  }
}
