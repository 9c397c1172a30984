package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.variant.FieldFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The fields at or below one place in a record that nothing may copy in clear: those that are
 * dropped, and those of tokenized columns. A path goes on through each element of an array.
 *
 * @param isWhole whether the value at this place is hidden, with all that it holds
 */
record HiddenFields(List<List<String>> paths, boolean isWhole) implements FieldFilter {
  static final HiddenFields NOTHING = new HiddenFields(List.of(), false);

  private static final HiddenFields WHOLE = new HiddenFields(List.of(), true);

  static HiddenFields of(RowShape shape) {
    List<List<String>> paths = new ArrayList<>(shape.privacy().dropped());
    if (paths.contains(List.<String>of())) {
      throw new IllegalArgumentException("A dropped path names no field");
    }
    for (Column column : shape.columns()) {
      if (column.options().tokenized()) {
        paths.add(column.from());
      }
    }
    return new HiddenFields(paths, false);
  }

  boolean isNothing() {
    return paths.isEmpty() && !isWhole;
  }

  /** What is hidden in a field of a record, whatever its letter case. */
  HiddenFields below(String name) {
    if (paths.isEmpty()) {
      return this;
    }
    return descend(path -> FieldLookup.fold(path.get(0)).equals(FieldLookup.fold(name)));
  }

  /**
   * The same for a name that the pipeline spells out, which is not itself hidden by a path that
   * ends in another spelling of it.
   */
  HiddenFields belowDeclared(String name) {
    if (paths.isEmpty()) {
      return this;
    }
    return descend(
        path ->
            path.size() == 1
                ? path.get(0).equals(name)
                : FieldLookup.fold(path.get(0)).equals(FieldLookup.fold(name)));
  }

  @Override
  public @Nullable FieldFilter inField(String name) {
    HiddenFields inside = below(name);
    return inside.isWhole ? null : inside;
  }

  @Override
  public String shown(String text) {
    return !isNothing() && NestedText.mayHoldFields(text) ? NestedText.WITHHELD : text;
  }

  private HiddenFields descend(Predicate<List<String>> leadsThere) {
    List<List<String>> rest = new ArrayList<>();
    for (List<String> path : paths) {
      if (leadsThere.test(path)) {
        if (path.size() == 1) {
          return WHOLE;
        }
        rest.add(path.subList(1, path.size()));
      }
    }
    return new HiddenFields(rest, false);
  }
}
