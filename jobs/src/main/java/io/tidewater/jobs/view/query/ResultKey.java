package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.Dependencies;
import io.tidewater.sinks.view.ViewKey;
import java.util.List;

/** Chooses a view's key, or checks the one that its file gives. */
final class ResultKey {
  private ResultKey() {}

  static ViewKey of(List<String> given, List<String> names, Dependencies result) {
    List<String> derived = result.key().orElse(List.of()).stream().map(names::get).toList();
    if (given.isEmpty()) {
      return derived.isEmpty() ? ViewKey.NONE : new ViewKey(derived, true);
    }
    for (String column : given) {
      if (!names.contains(column)) {
        throw new QueryException(
            QueryException.Subject.KEY,
            "view.key names " + column + ", which is not a column of the query's result",
            "Choose from " + String.join(", ", names));
      } else if (given.indexOf(column) != given.lastIndexOf(column)) {
        throw new QueryException(
            QueryException.Subject.KEY, "view.key names " + column + " twice", "Name it once");
      }
    }
    List<Integer> positions = given.stream().map(names::indexOf).toList();
    if (result.isPartOfKey(positions)) {
      throw new QueryException(
          QueryException.Subject.KEY,
          "view.key is not unique: the query can give several rows with the same "
              + String.join(", ", given),
          derived.isEmpty()
              ? "Remove view.key, or select all that the rows are grouped by"
              : "Remove view.key, or set it to [" + String.join(", ", derived) + "]");
    }
    return new ViewKey(List.copyOf(given), result.isUnique(positions));
  }
}
