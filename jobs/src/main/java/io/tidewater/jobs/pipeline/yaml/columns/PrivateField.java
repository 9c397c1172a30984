package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A field that no column may read in clear. Names match in any letter case, as they do in records.
 *
 * @param at the item of {@code privacy} that asks for it
 */
record PrivateField(Value at, List<String> path) {

  /** What a column reads, and if that is no part of the value, the value's field of that name. */
  static Stream<PrivateField> of(Value at, Column column) {
    return Stream.of(column.from(), column.namesake())
        .distinct()
        .map(path -> new PrivateField(at, path));
  }

  boolean isAt(List<String> other) {
    return other.size() == path.size() && overlaps(other);
  }

  /** Whether the column takes this field, a part of it, or a value that can hold it. */
  boolean isReadBy(Column column) {
    return isReadBy(column, false);
  }

  /** The same, but for a field inside a variant, which the decoder leaves out of the variant. */
  boolean isReadOutsideVariantsBy(Column column) {
    return isReadBy(column, true);
  }

  private boolean isReadBy(Column column, boolean filtersVariants) {
    return overlaps(column.from()) && canHold(column.type(), column.from().size(), filtersVariants);
  }

  /** The column without this field; empty if nothing is left of it. */
  Optional<Column> removeFrom(Column column) {
    return overlaps(column.from())
        ? remove(column.type(), column.from().size()).map(column::withType)
        : Optional.of(column);
  }

  private boolean overlaps(List<String> other) {
    return IntStream.range(0, Math.min(path.size(), other.size()))
        .allMatch(depth -> isNamed(other.get(depth), depth));
  }

  private boolean isNamed(String name, int depth) {
    return name.equalsIgnoreCase(path.get(depth));
  }

  private boolean canHold(ColumnType type, int depth, boolean filtersVariants) {
    if (depth >= path.size()) {
      return true;
    }
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream()
          .anyMatch(
              field ->
                  isNamed(field.name(), depth)
                      && canHold(field.type(), depth + 1, filtersVariants));
    }
    if (type instanceof ColumnType.ListOf list) {
      return canHold(list.element(), depth, filtersVariants);
    }
    if (type instanceof ColumnType.MapOf map) {
      return canHold(map.value(), depth + 1, filtersVariants);
    }
    // The text of an object would hold its fields.
    return type == Simple.STRING || (type == Simple.VARIANT && !filtersVariants);
  }

  private Optional<ColumnType> remove(ColumnType type, int depth) {
    if (depth >= path.size()) {
      return Optional.empty();
    }
    if (type instanceof ColumnType.ListOf list) {
      return remove(list.element(), depth).map(ColumnType.ListOf::new);
    }
    if (!(type instanceof ColumnType.Struct struct)) {
      return Optional.of(type);
    }
    List<ColumnType.Field> kept = new ArrayList<>();
    for (ColumnType.Field field : struct.fields()) {
      (isNamed(field.name(), depth) ? remove(field.type(), depth + 1) : Optional.of(field.type()))
          .ifPresent(rest -> kept.add(new ColumnType.Field(field.name(), rest)));
    }
    return kept.isEmpty()
        ? Optional.empty()
        : Optional.of(new ColumnType.Struct(List.copyOf(kept)));
  }
}
