package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses a type that is written as text, such as {@code map<string, list<decimal(12,2)>>}. */
public final class TypeText {
  public static final int MAX_DEPTH = 32;
  public static final int MAX_FIXED_LENGTH = 1 << 20;

  private static final int MAX_PRECISION = 38;
  private static final Pattern WORD = Pattern.compile("\\s*+([^\\s<>()\\[\\],:]++)");
  private static final String DECIMAL = "for example: decimal(12,2)";
  private static final String FIXED = "for example: fixed[16]";
  private static final String LIST = "for example: list<string>";
  private static final String MAP = "for example: map<string,long>";
  private static final String STRUCT = "for example: \"struct<a: int, b: list<long>>\"";
  private static final List<String> NAMES =
      Stream.concat(
              Stream.of(Simple.values()).map(type -> type.name().toLowerCase(Locale.ROOT)),
              Stream.of("decimal", "fixed", "list", "map", "struct"))
          .toList();
  private static final Map<String, String> FOREIGN_NAMES =
      Map.ofEntries(
          Map.entry("integer", "int"),
          Map.entry("smallint", "int"),
          Map.entry("bigint", "long"),
          Map.entry("int64", "long"),
          Map.entry("bool", "boolean"),
          Map.entry("text", "string"),
          Map.entry("str", "string"),
          Map.entry("varchar", "string"),
          Map.entry("number", "double"),
          Map.entry("numeric", "decimal"),
          Map.entry("datetime", "timestamptz"),
          Map.entry("bytes", "binary"),
          Map.entry("array", "list"),
          Map.entry("object", "struct"),
          Map.entry("json", "variant"),
          Map.entry("jsonb", "variant"),
          Map.entry("any", "variant"));

  private final Value value;
  private final String text;
  private int position;

  private TypeText(Value value, String text) {
    this.value = value;
    this.text = text;
  }

  /** The type, for a place that is {@code depth} types deep already. */
  static Optional<ColumnType> parse(Value value, String text, int depth) {
    TypeText parser = new TypeText(value, text);
    try {
      ColumnType type = parser.type(depth);
      if (!text.substring(parser.position).isBlank()) {
        throw parser.malformed("remove what follows the type");
      }
      return Optional.of(type);
    } catch (Reported e) {
      return Optional.empty();
    }
  }

  static void rejectDepth(Value value) {
    value.reject(
        "has types nested more than " + MAX_DEPTH + " deep", "lift deep fields out with from:");
  }

  private ColumnType type(int depth) {
    if (depth > MAX_DEPTH) {
      rejectDepth(value);
      throw new Reported();
    }
    String word = word(Spelling.oneOf(NAMES));
    String name = word.toLowerCase(Locale.ROOT);
    if (!NAMES.contains(name)) {
      String ours = FOREIGN_NAMES.get(name);
      value
          .part(word)
          .rejectText(
              "is not a known type",
              ours != null ? Spelling.didYouMean(ours) : Spelling.suggest(name, NAMES));
      throw new Reported();
    }
    return switch (name) {
      case "decimal" -> decimal();
      case "fixed" -> fixed();
      case "list" -> list(depth);
      case "map" -> map(depth);
      case "struct" -> struct(depth);
      default -> Simple.valueOf(name.toUpperCase(Locale.ROOT));
    };
  }

  private ColumnType decimal() {
    expect('(', DECIMAL);
    int precision = number(DECIMAL);
    expect(',', DECIMAL);
    int scale = number(DECIMAL);
    expect(')', DECIMAL);
    if (precision < 1 || precision > MAX_PRECISION || scale > precision) {
      throw malformed("a decimal has a precision from 1 to 38 and a scale no greater; " + DECIMAL);
    }
    return new ColumnType.Decimal(precision, scale);
  }

  private ColumnType fixed() {
    expect('[', FIXED);
    int length = number(FIXED);
    expect(']', FIXED);
    if (length < 1 || length > MAX_FIXED_LENGTH) {
      throw malformed("the length is from 1 to " + MAX_FIXED_LENGTH + "; " + FIXED);
    }
    return new ColumnType.Fixed(length);
  }

  private ColumnType list(int depth) {
    expect('<', LIST);
    ColumnType element = type(depth + 1);
    expect('>', LIST);
    return new ColumnType.ListOf(element);
  }

  private ColumnType map(int depth) {
    expect('<', MAP);
    ColumnType key = type(depth + 1);
    expect(',', MAP);
    ColumnType mapped = type(depth + 1);
    expect('>', MAP);
    return TypeReader.mapOf(value, key, mapped).orElseThrow(Reported::new);
  }

  private ColumnType struct(int depth) {
    expect('<', STRUCT);
    List<ColumnType.Field> fields = new ArrayList<>();
    ColumnNames names = new ColumnNames();
    do {
      String name = word(STRUCT);
      boolean usable = names.add(value.part(name), name);
      skip(':');
      ColumnType type = type(depth + 1);
      if (usable) {
        fields.add(new ColumnType.Field(name, type));
      }
    } while (skip(','));
    expect('>', STRUCT);
    return new ColumnType.Struct(List.copyOf(fields));
  }

  private String word(String form) {
    Matcher word = WORD.matcher(text).region(position, text.length());
    if (!word.lookingAt()) {
      throw malformed(form);
    }
    position = word.end();
    return word.group(1);
  }

  private int number(String form) {
    String digits = word(form);
    if (!digits.matches("\\d{1,9}")) {
      throw malformed(form);
    }
    return Integer.parseInt(digits);
  }

  private void expect(char symbol, String form) {
    if (!skip(symbol)) {
      throw malformed(form);
    }
  }

  private boolean skip(char symbol) {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    boolean found = position < text.length() && text.charAt(position) == symbol;
    if (found) {
      position++;
    }
    return found;
  }

  private Reported malformed(String form) {
    value.rejectText("is not a valid type", form);
    return new Reported();
  }

  /** Ends the parse once its mistake is reported. */
  private static final class Reported extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}
