package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Times;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.text.TextParser;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what stands beside the type of a top-level column. */
public final class ColumnOptionsReader {
  public static final List<String> NAMES =
      List.of(
          "from",
          "from-key",
          "from-header",
          "format",
          "unit",
          "zone",
          "expr",
          "store",
          "required",
          "min",
          "max",
          "allowed");

  private static final List<String> UNITS = Stream.of(Unit.values()).map(Options::word).toList();
  private static final Map<Unit, Pattern> UNIT_SPELLINGS =
      Map.of(
          Unit.DAYS, Pattern.compile("d|days?"),
          Unit.SECONDS, Pattern.compile("s|secs?|seconds?"),
          Unit.MILLIS, Pattern.compile("ms|millis|milliseconds?"),
          Unit.MICROS, Pattern.compile("[uµμ]s|micros|microseconds?"),
          Unit.NANOS, Pattern.compile("ns|nanos|nanoseconds?"));
  private static final Set<ColumnType> NUMBERS =
      Set.of(Simple.INT, Simple.LONG, Simple.FLOAT, Simple.DOUBLE);
  private static final Set<ColumnType> TIMESTAMPS =
      Set.of(Simple.TIMESTAMP, Simple.TIMESTAMPTZ, Simple.TIMESTAMP_NS, Simple.TIMESTAMPTZ_NS);

  private final Map<String, Value> entries;

  ColumnOptionsReader(Value column) {
    this.entries = column.content() instanceof Value.Entries map ? map.entries() : Map.of();
  }

  Optional<List<String>> from() {
    List<List<String>> given = new ArrayList<>();
    Optional.ofNullable(entries.get("from")).map(FieldPath::read).ifPresent(given::add);
    Optional<Value> header = stated("from-header");
    header
        .flatMap(value -> value.text("for example: from-header: trace-id"))
        .map(RecordPart::inHeader)
        .ifPresent(given::add);
    Optional<Value> key = stated("from-key").filter(value -> !isWord(value, "false"));
    // The format is settled once all columns are known.
    key.map(value -> isWord(value, "true") ? List.<String>of() : FieldPath.read(value))
        .map(path -> RecordPart.inKey(RowShape.KeyFormat.STRING, path))
        .ifPresent(given::add);
    if (given.size() > 1) {
      key.or(() -> header)
          .orElseThrow()
          .reject(
              "is a second place to read the column from",
              "keep one of from, from-key and from-header");
    }
    return given.stream().findFirst();
  }

  static boolean isWord(Value value, String word) {
    return value.content() instanceof Value.Text text && text.text().equalsIgnoreCase(word);
  }

  boolean isRequired() {
    return flag("required").orElse(false);
  }

  boolean isStored() {
    return flag("store").orElse(true);
  }

  /**
   * Whether the table has the column as a field of the record's value gives it. Reports nothing.
   */
  boolean storesField() {
    return stated("expr").isEmpty()
        && stated("from-header").isEmpty()
        && stated("from-key").filter(value -> !isWord(value, "false")).isEmpty()
        && stated("store").filter(value -> isWord(value, "false")).isEmpty();
  }

  Optional<Value> expression() {
    Optional<Value> expression = Optional.ofNullable(entries.get("expr"));
    if (expression.isPresent()) {
      Stream.of("from", "from-key", "from-header", "format", "unit", "zone")
          .flatMap(name -> stated(name).stream())
          .forEach(
              value ->
                  value.reject(
                      "does not apply to a column with expr",
                      "move it to the column that the expression reads"));
    }
    return expression;
  }

  private Optional<Boolean> flag(String name) {
    String form = "use true or false";
    Optional<String> text = stated(name).flatMap(value -> value.text(form));
    if (text.isPresent() && !text.get().matches("(?i)true|false")) {
      stated(name).orElseThrow().rejectText("is not a known value", form);
    }
    return text.map(Boolean::parseBoolean);
  }

  /** The column with its options, which is only fit for use if no mistake was reported. */
  Column addTo(Column column) {
    ColumnType type = column.type();
    boolean timestamp = TIMESTAMPS.contains(type);
    boolean temporal = timestamp || type == Simple.DATE || type == Simple.TIME;
    boolean decimal = type instanceof ColumnType.Decimal;
    boolean ordered = temporal || decimal || NUMBERS.contains(type);
    String format =
        suited(
                "format",
                type,
                ordered || type == Simple.VARIANT,
                "dates, times, timestamps, decimals and other numbers")
            .flatMap(value -> type == Simple.VARIANT ? variantFormat(value) : format(value, column))
            .orElse(null);
    Unit unit =
        suited("unit", type, temporal, "dates, times and timestamps")
            .flatMap(value -> unit(value, type))
            .orElse(null);
    ZoneId zone = suited("zone", type, timestamp, "timestamps").flatMap(Times::zone).orElse(null);
    Optional<Value> min = suited("min", type, ordered, "numbers, dates, times and timestamps");
    Optional<Value> max = suited("max", type, ordered, "numbers, dates, times and timestamps");
    Optional<Value> allowed =
        suited("allowed", type, !type.isNested(), "types that are not nested");
    if (type.isNested()) {
      var unused = suited("from-header", type, false, "types that are not nested");
      return column.with(new ColumnOptions(format, null, null, null, null, List.of(), false));
    }
    ValueRules rules = new ValueRules(parser(column, null, zone));
    rules.checkRange(min.orElse(null), max.orElse(null));
    return column.with(
        new ColumnOptions(
            format,
            unit,
            zone,
            min.flatMap(rules::text).orElse(null),
            max.flatMap(rules::text).orElse(null),
            allowed.map(rules::allowed).orElse(List.of()),
            false));
  }

  private Optional<Value> stated(String name) {
    return Optional.ofNullable(entries.get(name))
        .filter(value -> value.content() != Value.Nothing.EMPTY);
  }

  private Optional<Value> suited(String name, ColumnType type, boolean suits, String takers) {
    if (suits) {
      return stated(name);
    }
    stated(name)
        .ifPresent(
            value ->
                value.reject(
                    "does not apply to a column of type "
                        + IcebergTypes.name(IcebergTypes.of(type)),
                    "remove it; it is for " + takers));
    return Optional.empty();
  }

  private static TextParser parser(Column column, @Nullable String format, @Nullable ZoneId zone) {
    return TextParser.of(
        column.with(new ColumnOptions(format, null, zone, null, null, List.of(), false)));
  }

  private static Optional<String> format(Value value, Column column) {
    String form =
        column.type() instanceof ColumnType.Decimal
            ? "use base64 or digits"
            : NUMBERS.contains(column.type())
                ? "use digits"
                : "use a pattern of Java's DateTimeFormatter that gives the whole value, minding the letter case:"
                    + " dd/MM/yyyy is a date, and HH:mm:ss or hh:mm a is a time";
    Optional<String> format =
        value
            .text(form)
            .map(text -> text.matches("(?i)base64|digits") ? text.toLowerCase(Locale.ROOT) : text);
    try {
      var unused = parser(column, format.orElse(null), null);
      return format;
    } catch (IllegalArgumentException e) {
      // The parser's message could reveal a variable's value.
      value.rejectText("is not a format of the type " + IcebergTypes.of(column.type()), form);
      return Optional.empty();
    }
  }

  private static Optional<String> variantFormat(Value value) {
    if (isWord(value, ColumnOptions.JSON)) {
      return Optional.of(ColumnOptions.JSON);
    }
    value.reject("is not a format of the type variant", "use json, for JSON inside a string");
    return Optional.empty();
  }

  private static Optional<Unit> unit(Value value, ColumnType type) {
    String word =
        value.text(Spelling.oneOf(UNITS)).map(text -> text.toLowerCase(Locale.ROOT)).orElse(null);
    if (word == null) {
      return Optional.empty();
    }
    Optional<Unit> unit =
        UNIT_SPELLINGS.entrySet().stream()
            .filter(spelling -> spelling.getValue().matcher(word).matches())
            .map(Map.Entry::getKey)
            .findAny();
    if (unit.isEmpty()) {
      value.rejectText("is not a known unit", Spelling.suggest(word, UNITS));
    } else if (unit.get() == Unit.DAYS && type == Simple.TIME) {
      value.rejectText("cannot count a time of day", "use seconds, or a finer unit");
    }
    return unit;
  }
}
