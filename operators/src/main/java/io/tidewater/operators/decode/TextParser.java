package io.tidewater.operators.decode;

import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.table.data.StringData;

/**
 * Turns text into the value that a row holds for one type, or refuses to if that would alter it.
 */
public final class TextParser {
  private static final char[] TRUE = "true".toCharArray();
  private static final char[] FALSE = "false".toCharArray();

  private interface Conversion {
    Object apply(char[] text, int start, int end) throws BadValueException;
  }

  private final String expected;
  private final Conversion conversion;

  private TextParser(String expected, Conversion conversion) {
    this.expected = expected;
    this.conversion = conversion;
  }

  /** The parser for a type that is not nested. */
  public static TextParser of(ColumnType type) {
    if (type instanceof Simple simple) {
      return ofSimple(simple);
    }
    if (type instanceof Decimal decimal) {
      return new TextParser(
          "a decimal(" + decimal.precision() + "," + decimal.scale() + ")",
          (text, start, end) ->
              NumberText.toDecimal(text, start, end, decimal.precision(), decimal.scale()));
    }
    if (type instanceof Fixed fixed) {
      return new TextParser(
          "a fixed[" + fixed.length() + "] as a base64 string",
          (text, start, end) -> BytesText.toFixed(text, start, end, fixed.length()));
    }
    throw new IllegalArgumentException("A nested type has no text form: " + type);
  }

  /** What this parser takes, worded to follow "expected". */
  public String expected() {
    return expected;
  }

  /** Reads the characters from {@code start} up to {@code end}, and keeps no hold on the array. */
  public Object parse(char[] text, int start, int end) throws BadValueException {
    try {
      return conversion.apply(text, start, end);
    } catch (BadValueException e) {
      String found = Excerpts.quote(CharBuffer.wrap(text, start, end - start));
      throw e.at("expected " + expected + ", found " + found);
    }
  }

  /** Reads the whole string. */
  public Object parse(String text) throws BadValueException {
    return parse(text.toCharArray(), 0, text.length());
  }

  private static TextParser ofSimple(Simple type) {
    return switch (type) {
      case BOOLEAN -> new TextParser("a boolean", TextParser::toBoolean);
      case INT -> new TextParser("an int", NumberText::toInt);
      case LONG -> new TextParser("a long", NumberText::toLong);
      case FLOAT -> new TextParser("a float", NumberText::toFloat);
      case DOUBLE -> new TextParser("a double", NumberText::toDouble);
      case DATE -> new TextParser("a date like 2026-03-02", IsoText::toDate);
      case TIME -> new TextParser("a time like 09:47:00", IsoText::toTime);
      case TIMESTAMP, TIMESTAMP_NS -> ofTimestamp(type, "2026-03-02T09:47:00");
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> ofTimestamp(type, "2026-03-02T09:47:00Z");
      case STRING ->
          new TextParser(
              "a string",
              (text, start, end) -> StringData.fromBytes(Utf8.encode(text, start, end)));
      case UUID -> new TextParser("a uuid", BytesText::toUuid);
      case BINARY -> new TextParser("binary as a base64 string", BytesText::toBinary);
    };
  }

  private static TextParser ofTimestamp(Simple type, String example) {
    String name = type.name().toLowerCase(Locale.ROOT);
    return new TextParser("a " + name + " like " + example, new TimestampText(type)::parse);
  }

  private static boolean toBoolean(char[] text, int start, int end) throws BadValueException {
    if (Arrays.equals(text, start, end, TRUE, 0, TRUE.length)) {
      return true;
    }
    if (Arrays.equals(text, start, end, FALSE, 0, FALSE.length)) {
      return false;
    }
    throw new BadValueException("it is neither true nor false");
  }
}
