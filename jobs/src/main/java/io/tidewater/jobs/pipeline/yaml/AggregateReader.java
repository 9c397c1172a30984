package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.rollup.Aggregate;
import io.tidewater.operators.rollup.Aggregate.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads one entry of {@code rollup.aggregates}, such as {@code sum(amount)}. */
record AggregateReader(Columns columns) {
  private static final String FORM = "for example: count(), or sum(amount)";
  private static final Pattern CALL = Pattern.compile("(\\w++)\\s*+\\((.*)\\)");
  private static final Pattern DISTINCT = Pattern.compile("(?i)distinct\\s++(.+)");
  private static final List<String> FUNCTIONS =
      Stream.of(Kind.values()).map(AggregateReader::word).toList();

  /** The aggregate; empty after a mistake. */
  Optional<Aggregate> read(String name, Value value) {
    String text = value.text(FORM).orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    Matcher call = CALL.matcher(text.strip());
    if (!call.matches()) {
      value.rejectText("is not a call of an aggregate function", FORM);
      return Optional.empty();
    }
    String function = call.group(1).toLowerCase(Locale.ROOT);
    if (!FUNCTIONS.contains(function)) {
      value
          .part(call.group(1))
          .rejectText("is not a known function", Spelling.suggest(function, FUNCTIONS));
      return Optional.empty();
    }
    return read(
        name, value, Kind.valueOf(function.toUpperCase(Locale.ROOT)), call.group(2).strip());
  }

  private Optional<Aggregate> read(String name, Value value, Kind kind, String argument) {
    if (argument.isEmpty() || argument.equals("*")) {
      if (kind == Kind.COUNT) {
        return Optional.of(new Aggregate(name, kind, null));
      }
      value.rejectText("needs a column", "for example: " + word(kind) + "(amount)");
      return Optional.empty();
    }
    Matcher distinct = DISTINCT.matcher(argument);
    if (columns.isDeclared(argument) || !distinct.matches()) {
      return ofColumn(name, kind, value.part(argument));
    }
    if (kind == Kind.COUNT) {
      return read(name, value, Kind.COUNT_DISTINCT, distinct.group(1));
    }
    value.rejectText("has distinct, which only count takes", "remove that word");
    return Optional.empty();
  }

  private Optional<Aggregate> ofColumn(String name, Kind kind, Value argument) {
    Reference column = columns.find(argument, Option.AGGREGATES).orElse(null);
    if (column == null) {
      return Optional.empty();
    }
    if (column.typed() && kind.resultType(column.column().type()).isEmpty()) {
      column.rejectType(
          "which " + word(kind) + " does not take",
          column.isNested()
              ? "lift a field out of it with from:, and name that"
              : "name a column of type int, long, float, double or decimal");
      return Optional.empty();
    }
    return Optional.of(new Aggregate(name, kind, column.name()));
  }

  private static String word(Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
