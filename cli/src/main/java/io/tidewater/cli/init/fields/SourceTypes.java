package io.tidewater.cli.init.fields;

import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Corrects the guess for a top-level field by what is known of how Kafka Connect writes values. */
public final class SourceTypes {
  private static final Pattern BASE64 =
      Pattern.compile("([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}");
  private static final Pattern WHOLE = Pattern.compile("-?\\d{1,19}");
  private static final Pattern DAYS = Pattern.compile("-?[0-5]?\\d{1,4}");

  private SourceTypes() {}

  /** For a database's column whose type no record tells. */
  public static TypeGuess withoutSchema(String field, TypeGuess guess) {
    if (!guess.isScalar() || guess.values().isEmpty()) {
      return guess;
    }
    FieldNameWords name = FieldNameWords.of(field);
    if (guess.values().stream().allMatch(value -> ((SampleNode.Scalar) value).quoted())) {
      boolean mayBeBytes =
          guess.all(BASE64)
              && (name.isMoney()
                  || guess.type() != Simple.STRING
                  || guess.texts().stream().anyMatch(text -> text.endsWith("=")));
      return mayBeBytes && guess.type() != Simple.BOOLEAN
          ? TypeGuess.of(
              Simple.STRING,
              "if this is a decimal's bytes, write {type: \"decimal(P,S)\", format: base64} with the source's scale",
              guess.values())
          : guess;
    }
    if (guess.isTimestamp() && guess.all(WHOLE)) {
      return withUnit(guess).orElse(guess);
    }
    if (guess.type() != Simple.LONG || !guess.all(WHOLE)) {
      return guess;
    }
    if (name.endsIn("date", "dob", "birthday", "on")
        && guess.all(DAYS)
        && guess.texts().stream().anyMatch(text -> text.length() > 3)) {
      return guess
          .as(Simple.DATE, Unit.DAYS)
          .map(date -> date.noting("Debezium counts a date in days"))
          .orElse(guess);
    }
    return name.isTime() ? withUnit(guess).orElse(guess) : guess;
  }

  /**
   * A column has one unit, and its latest time tells which: an early one could pass for another.
   */
  private static Optional<TypeGuess> withUnit(TypeGuess guess) {
    long latest =
        guess.texts().stream().mapToLong(text -> new BigDecimal(text).longValue()).max().orElse(0);
    if (!ScalarTypes.allFit(Simple.TIMESTAMPTZ_NS, List.of(Long.toString(latest)))) {
      return Optional.empty();
    }
    // No time of day is as large as a recent time in milliseconds, unless it counts nanoseconds.
    Unit unit =
        latest < 1e10
            ? null
            : latest < 1e13 ? Unit.MILLIS : latest < 1e16 ? Unit.MICROS : Unit.NANOS;
    return unit == null
        ? Optional.empty()
        : guess.as(unit == Unit.NANOS ? Simple.TIMESTAMPTZ_NS : Simple.TIMESTAMPTZ, unit);
  }

  /** For a field of rows that Kafka Connect wrote, whose schemas have given it these types. */
  public static TypeGuess inRows(String field, Set<ColumnType> types, TypeGuess guess) {
    Set<ColumnType> whole = Set.of(Simple.INT, Simple.LONG);
    if (whole.containsAll(types) && guess.isScalar()) {
      // A long, so that the column need not widen with the source's.
      TypeGuess number = converted(Simple.LONG, guess);
      return field.matches("__(source_)?ts_ms")
          ? guess.as(Simple.TIMESTAMPTZ, Unit.MILLIS).orElse(number)
          : number;
    }
    if (types.size() == 1) {
      return converted(types.iterator().next(), guess);
    }
    List<ColumnType.Decimal> decimals =
        types.stream()
            .filter(ColumnType.Decimal.class::isInstance)
            .map(ColumnType.Decimal.class::cast)
            .toList();
    if (decimals.size() == types.size()) {
      int scale = decimals.stream().mapToInt(ColumnType.Decimal::scale).max().orElse(0);
      return converted(LogicalTypes.decimal(0, scale).type(), guess);
    }
    return guess.isScalar()
        ? TypeGuess.of(
            Simple.STRING,
            "kept as text, since the sample's schemas differ in its type",
            guess.values())
        : guess;
  }

  /** For a field of a format that converts it by its schema. */
  public static TypeGuess converted(ColumnType type, TypeGuess guess) {
    return guess.isScalar() && (type instanceof Simple || type instanceof ColumnType.Decimal)
        ? TypeGuess.of(type, "", guess.values())
        : guess;
  }

  /** What the schemas of a struct say of one field. */
  public static Stream<Fields> schemasOf(List<Fields> structs, String field) {
    return structs.stream()
        .flatMap(
            struct ->
                struct.get("fields") instanceof SampleNode.Items items
                    ? items.items().stream()
                    : Stream.empty())
        .flatMap(
            item ->
                item instanceof Fields schema && schema.text("field").equals(field)
                    ? Stream.of(schema)
                    : Stream.empty());
  }

  public static boolean isNullable(List<Fields> structs, String field) {
    return schemasOf(structs, field).anyMatch(schema -> schema.text("optional").equals("true"));
  }
}
