package io.tidewater.operators.json;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The fields at or below one place in a record that nothing may copy in clear: those that are
 * dropped, and those of tokenized columns. A path goes on through each element of an array.
 *
 * @param isWhole whether the value at this place is hidden, with all that it holds
 */
record Hidden(List<List<String>> paths, boolean isWhole) {
  static final Hidden NOTHING = new Hidden(List.of(), false);

  private static final Hidden WHOLE = new Hidden(List.of(), true);

  static Hidden of(RowShape shape) {
    List<List<String>> paths = new ArrayList<>(shape.privacy().dropped());
    if (paths.contains(List.<String>of())) {
      throw new IllegalArgumentException("A dropped path names no field");
    }
    for (Column column : shape.columns()) {
      if (column.options().tokenized()) {
        paths.add(column.from());
      }
    }
    return new Hidden(paths, false);
  }

  boolean isNothing() {
    return paths.isEmpty() && !isWhole;
  }

  /** What is hidden in a field of a record, whatever its letter case. */
  Hidden below(String name) {
    if (paths.isEmpty()) {
      return this;
    }
    return descend(path -> FieldNames.fold(path.get(0)).equals(FieldNames.fold(name)));
  }

  /**
   * The same for a name that the pipeline spells out, which is not itself hidden by a path that
   * ends in another spelling of it.
   */
  Hidden belowDeclared(String name) {
    if (paths.isEmpty()) {
      return this;
    }
    return descend(
        path ->
            path.size() == 1
                ? path.get(0).equals(name)
                : FieldNames.fold(path.get(0)).equals(FieldNames.fold(name)));
  }

  private Hidden descend(Predicate<List<String>> leadsThere) {
    List<List<String>> rest = new ArrayList<>();
    for (List<String> path : paths) {
      if (leadsThere.test(path)) {
        if (path.size() == 1) {
          return WHOLE;
        }
        rest.add(path.subList(1, path.size()));
      }
    }
    return new Hidden(rest, false);
  }
}
