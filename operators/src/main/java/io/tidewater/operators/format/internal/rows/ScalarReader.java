package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.text.TextParser;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.ValueConverter;
import io.tidewater.operators.format.internal.values.ValueCursor;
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
  private final ValueConverter converter;
  private final Map<String, Object> nonFinite;

  /** {@code 1234} and {@code true} happen to be valid base64, but were not meant as such. */
  private final boolean needsQuotes;

  private final ColumnType columnType;
  private final @Nullable SpellingCheck spelling;
  private final boolean cutsNanos;
  private final boolean keepsDigits;

  /** Whether the last value that was read is only near the record's. */
  boolean hasRounded;

  ScalarReader(ColumnType type, ColumnOptions options, Tolerance tolerance, int slot) {
    this.columnType = type;
    this.spelling = SpellingCheck.of(type, options, tolerance);
    this.cutsNanos = tolerance.cuts();
    this.keepsDigits = tolerance.keeps() && isFloating(type) && !isFloating(tolerance.source());
    this.slot = slot;
    this.isString = type == Simple.STRING;
    this.type = TextParser.of(Column.of("", type).with(options));
    // A number is a number, even where strings are base64.
    this.unquoted = type instanceof Decimal ? TextParser.of(type) : this.type;
    this.converter = new ValueConverter(type, options);
    this.nonFinite = type == Simple.FLOAT ? FLOATS : type == Simple.DOUBLE ? DOUBLES : Map.of();
    this.needsQuotes = type == Simple.BINARY || type instanceof Fixed;
  }

  /** Reads the current token, which is not null, and leaves the parser on it. */
  Object read(ValueCursor cursor, boolean hasSchema) throws IOException, BadValueException {
    JsonToken token = cursor.token();
    hasRounded = false;
    if (token != JsonToken.VALUE_STRING && (needsQuotes || token.isStructStart())) {
      throw FieldFaults.expected(type.expected(), cursor);
    }
    TypedValue typed = cursor.typed();
    Object converted = typed == null ? null : convert(typed);
    if (converted != null) {
      return converted;
    }
    // Without a schema, these words more likely stand for a missing value.
    if (hasSchema && token == JsonToken.VALUE_STRING && !nonFinite.isEmpty()) {
      Object value = nonFinite.get(cursor.text());
      if (value != null) {
        return value;
      }
    }
    char[] text = cursor.textCharacters();
    int start = cursor.textOffset();
    return parse(text, start, start + cursor.textLength(), token == JsonToken.VALUE_STRING);
  }

  /** Whether the current token needs a {@code long} where the column is an {@code int}. */
  boolean isTooNarrowFor(ValueCursor cursor) throws IOException {
    return columnType == Simple.INT
        && cursor.isAt(JsonToken.VALUE_NUMBER_INT)
        && cursor.wholeNumberType() == NumberType.LONG;
  }

  /** Reads the same from plain text. Null to give the record up. */
  @Nullable Object skim(JsonScanner text, boolean isQuoted) throws BadValueException {
    if (isString) {
      return text.string();
    }
    char[] characters = text.characters();
    if (characters == null || (needsQuotes && !isQuoted)) {
      return null;
    }
    Object value = parse(characters, 0, text.length(), isQuoted);
    return hasRounded ? null : value;
  }

  /** Null if the value must be read from its text. */
  private @Nullable Object convert(TypedValue value) {
    boolean needsText =
        (spelling != null && !spelling.passes(value))
            || (keepsDigits && value instanceof DoubleValue);
    return needsText ? null : converter.convert(value);
  }

  private Object parse(char[] text, int start, int end, boolean isQuoted) throws BadValueException {
    if (spelling != null) {
      spelling.check(text, start, end, isQuoted);
    }
    try {
      Object value = (isQuoted ? type : unquoted).parse(text, start, end);
      hasRounded = keepsDigits && Rounding.losesDigits((Number) value, text, start, end);
      return value;
    } catch (BadValueException fault) {
      if (!cutsNanos) {
        throw fault;
      }
      hasRounded = true;
      try {
        return Rounding.toMicros(columnType, new String(text, start, end - start));
      } catch (BadValueException still) {
        throw fault;
      }
    }
  }

  private static boolean isFloating(@Nullable ColumnType type) {
    return type == Simple.FLOAT || type == Simple.DOUBLE;
  }
}
