package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.nio.CharBuffer;
import java.util.Locale;
import java.util.UUID;
import org.apache.flink.table.data.StringData;

/**
 * Turns text into the value that a row holds for one type, or refuses to if that would alter it.
 */
public final class TextParser {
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
    return of(type, ColumnOptions.NONE);
  }

  /**
   * The parser for a column that is not nested, with its {@code format}, {@code unit} and {@code
   * zone}. It checks that the other options are sound, but does not apply them.
   *
   * @throws IllegalArgumentException if an option is faulty, worded to follow the column's name
   */
  public static TextParser of(Column column) {
    OptionChecks.check(column.type(), column.options());
    if (ValueRule.isSetIn(column.options())) {
      var unused = new ValueRule(column);
    }
    return of(column.type(), column.options());
  }

  /** Throws as {@link #of(Column)} does, for a column of any type. */
  public static void checkOptions(Column column) {
    if (column.type().isNested()) {
      OptionChecks.check(column.type(), column.options());
    } else {
      var unused = of(column);
    }
  }

  static TextParser of(ColumnType type, ColumnOptions options) {
    if (type instanceof Simple simple) {
      return ofSimple(simple, options);
    }
    if (type instanceof Decimal decimal) {
      String name = "a decimal(" + decimal.precision() + "," + decimal.scale() + ")";
      return !ColumnOptions.BASE64.equals(options.format())
          ? trimming(name, (text, start, end) -> DecimalText.fromDigits(text, start, end, decimal))
          : new TextParser(
              name + " in base64",
              (text, start, end) -> DecimalText.fromBase64(text, start, end, decimal));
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
      throw e.expected(expected, Excerpts.quote(CharBuffer.wrap(text, start, end - start)));
    }
  }

  /** Reads the whole string. */
  public Object parse(String text) throws BadValueException {
    return parse(text.toCharArray(), 0, text.length());
  }

  private static TextParser ofSimple(Simple type, ColumnOptions options) {
    return switch (type) {
      case BOOLEAN -> trimming("a boolean", TextParser::toBoolean);
      case INT -> trimming("an int", NumberText::toInt);
      case LONG -> trimming("a long", NumberText::toLong);
      case FLOAT -> trimming("a float", NumberText::toFloat);
      case DOUBLE -> trimming("a double", NumberText::toDouble);
      case DATE -> ofTime(type, options, "2026-03-02");
      case TIME -> ofTime(type, options, "09:47:00");
      case TIMESTAMP, TIMESTAMP_NS -> ofTime(type, options, "2026-03-02T09:47:00");
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> ofTime(type, options, "2026-03-02T09:47:00Z");
      case STRING ->
          new TextParser(
              "a string",
              (text, start, end) -> StringData.fromBytes(StrictUtf8.encode(text, start, end)));
      case UUID -> trimming("a uuid", BytesText::toUuid);
      case VARIANT -> throw new IllegalArgumentException("A variant has no text form");
      case BINARY -> new TextParser("binary as a base64 string", BytesText::toBinary);
    };
  }

  private static TextParser ofTime(Simple type, ColumnOptions options, String example) {
    String name = type.name().toLowerCase(Locale.ROOT);
    String like = options.format() == null ? example : options.format();
    return trimming("a " + name + " like " + like, new TimeText(type, options)::parse);
  }

  /** For types to which surrounding blanks can mean nothing. */
  private static TextParser trimming(String expected, Conversion conversion) {
    return new TextParser(
        expected,
        (text, start, end) -> {
          int first = start;
          int last = end;
          while (first < last && isBlank(text[first])) {
            first++;
          }
          while (first < last && isBlank(text[last - 1])) {
            last--;
          }
          return conversion.apply(text, first, last);
        });
  }

  private static boolean isBlank(char character) {
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
  }

  private static boolean toBoolean(char[] text, int start, int end) throws BadValueException {
    if (isWord("true", text, start, end) || isWord("1", text, start, end)) {
      return true;
    }
    if (isWord("false", text, start, end) || isWord("0", text, start, end)) {
      return false;
    }
    throw new BadValueException("it is neither true nor false");
  }

  private static boolean isWord(String word, char[] text, int start, int end) {
    boolean same = end - start == word.length();
    for (int i = 0; same && i < word.length(); i++) {
      same = Character.toLowerCase(text[start + i]) == word.charAt(i);
    }
    return same;
  }
}
