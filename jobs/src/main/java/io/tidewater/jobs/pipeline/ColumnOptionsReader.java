package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what stands beside the type of a top-level column. */
final class ColumnOptionsReader {
  static final List<String> NAMES =
      List.of("from", "format", "unit", "zone", "required", "min", "max", "allowed");

  private static final List<String> UNITS = Stream.of(Unit.values()).map(Options::word).toList();
  private static final Map<Unit, Pattern> UNIT_SPELLINGS =
      Map.of(
          Unit.DAYS, Pattern.compile("d|days?"),
          Unit.SECONDS, Pattern.compile("s|secs?|seconds?"),
          Unit.MILLIS, Pattern.compile("ms|millis|milliseconds?"),
          Unit.MICROS, Pattern.compile("[uµμ]s|micros|microseconds?"),
          Unit.NANOS, Pattern.compile("ns|nanos|nanoseconds?"));
  private static final Set<ColumnType> TIMESTAMPS =
      Set.of(Simple.TIMESTAMP, Simple.TIMESTAMPTZ, Simple.TIMESTAMP_NS, Simple.TIMESTAMPTZ_NS);

  private final Map<String, Value> entries;

  ColumnOptionsReader(Value column) {
    this.entries = column.content() instanceof Value.Entries map ? map.entries() : Map.of();
  }

  Optional<List<String>> from() {
    return Optional.ofNullable(entries.get("from")).map(FieldPath::read);
  }

  boolean isRequired() {
    String form = "use true or false";
    String text = stated("required").flatMap(value -> value.text(form)).orElse("false");
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      stated("required").orElseThrow().rejectText("is not a known value", form);
    }
    return Boolean.parseBoolean(text);
  }

  /** The column with its options; those with mistakes are left out. */
  Column addTo(Column column) {
    ColumnType type = column.type();
    boolean timestamp = TIMESTAMPS.contains(type);
    boolean temporal = timestamp || type == Simple.DATE || type == Simple.TIME;
    boolean decimal = type instanceof ColumnType.Decimal;
    ValueRules rules = new ValueRules(type);
    Optional<Value> min =
        suited("min", type, rules.hasOrder(), "numbers, strings, dates and times");
    Optional<Value> max =
        suited("max", type, rules.hasOrder(), "numbers, strings, dates and times");
    rules.checkRange(min.orElse(null), max.orElse(null));
    return column.with(
        new ColumnOptions(
            suited("format", type, temporal || decimal, "dates, times, timestamps and decimals")
                .flatMap(value -> format(value, decimal))
                .orElse(null),
            suited("unit", type, temporal, "dates, times and timestamps")
                .flatMap(ColumnOptionsReader::unit)
                .orElse(null),
            suited("zone", type, timestamp, "timestamps").flatMap(Times::zone).orElse(null),
            min.flatMap(rules::text).orElse(null),
            max.flatMap(rules::text).orElse(null),
            suited("allowed", type, !type.isNested(), "types that are not nested")
                .map(rules::allowed)
                .orElse(List.of()),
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

  private static Optional<String> format(Value value, boolean decimal) {
    String form =
        decimal
            ? "use base64"
            : "use a pattern of Java's DateTimeFormatter, such as \"dd/MM/yyyy HH:mm\"";
    String text = value.text(form).orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    if (decimal ? text.equalsIgnoreCase("base64") : isPattern(text)) {
      return Optional.of(decimal ? "base64" : text);
    }
    value.rejectText("is not a format of this type", form);
    return Optional.empty();
  }

  private static boolean isPattern(String text) {
    try {
      var unused = DateTimeFormatter.ofPattern(text, Locale.ROOT);
      return !text.isBlank();
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static Optional<Unit> unit(Value value) {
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
    }
    return unit;
  }
}
