package io.tidewater.cli.init.fields;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.text.TextParser;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The type that holds all values of a field.
 *
 * @param type null if there is none, so that the field stays in {@code _extra}
 * @param note why, if that is not plain; else empty
 * @param values those that are not null, in the order of the sample
 * @param parts a struct's fields, or under {@link #INSIDE} a list's element or a map's value
 * @param spelling the {@code format} or {@code unit} that the type needs to read the values
 */
public record TypeGuess(
    @Nullable ColumnType type,
    String note,
    List<SampleNode> values,
    Map<String, TypeGuess> parts,
    ColumnOptions spelling) {
  public static final String INSIDE = "";

  TypeGuess(
      @Nullable ColumnType type,
      String note,
      List<SampleNode> values,
      Map<String, TypeGuess> parts) {
    this(type, note, values, parts, ColumnOptions.NONE);
  }

  public static TypeGuess of(ColumnType type, String note, List<SampleNode> values) {
    return new TypeGuess(type, note, values, Map.of());
  }

  static TypeGuess leftOut(String why) {
    return new TypeGuess(null, why, List.of(), Map.of());
  }

  public TypeGuess inside() {
    return Objects.requireNonNull(parts.get(INSIDE));
  }

  /** The values of a field that is not nested. */
  public List<String> texts() {
    return values.stream().map(value -> ((SampleNode.Scalar) value).text()).toList();
  }

  /** The same values under another type, if it reads them all. */
  Optional<TypeGuess> as(ColumnType other, ColumnOptions.@Nullable Unit unit) {
    return ifItReads(other, new ColumnOptions(null, unit, null, null, null, List.of(), false));
  }

  TypeGuess noting(String why) {
    return new TypeGuess(type, why, values, parts, spelling);
  }

  public TextParser parser() {
    return TextParser.of(Column.of("", Objects.requireNonNull(type)).with(spelling));
  }

  public boolean all(Pattern form) {
    return texts().stream().allMatch(form.asMatchPredicate());
  }

  public boolean isScalar() {
    return type != null && !type.isNested();
  }

  public boolean canBeKey() {
    return isScalar() && type != Simple.DOUBLE && type != Simple.FLOAT && type != Simple.BOOLEAN;
  }

  private Optional<TypeGuess> ifItReads(ColumnType other, ColumnOptions options) {
    var typed = new TypeGuess(other, "", values, Map.of(), options);
    return ScalarTypes.allFit(typed.parser(), texts()) ? Optional.of(typed) : Optional.empty();
  }

  public boolean isTimestamp() {
    return type == Simple.TIMESTAMPTZ
        || type == Simple.TIMESTAMP
        || type == Simple.TIMESTAMPTZ_NS
        || type == Simple.TIMESTAMP_NS;
  }
}
