package io.tidewater.operators.format.internal.numbers;

import io.tidewater.operators.decode.BadValueException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Picks, among the names that a field has had, those under which a payload gives it. */
final class NameChoice {
  private NameChoice() {}

  /**
   * The written fields, each with the names that the pipeline uses for it, or else with its first.
   *
   * @param known has all of them
   * @throws BadValueException if a private field would go by a name that is not private
   */
  static List<NumberedField> of(
      List<NumberedField> known, List<NumberedField> written, NamePaths read, NamePaths hidden)
      throws BadValueException {
    Map<Integer, NumberedField> present = NumberedField.byNumber(written);
    Set<String> firstNames =
        known.stream()
            .filter(field -> present.containsKey(field.number()))
            .map(NumberedField::name)
            .collect(Collectors.toSet());
    Set<String> taken = new HashSet<>();
    List<NumberedField> chosen = new ArrayList<>();
    for (NumberedField field : known) {
      NumberedField now = present.get(field.number());
      if (now == null) {
        continue;
      }
      List<String> free =
          field.names().stream()
              .filter(name -> !taken.contains(name))
              .filter(
                  name ->
                      name.equals(field.name())
                          || !(firstNames.contains(name)
                              || field.numbered(name).equals(field.name())))
              .toList();
      List<String> names =
          pick(field, free.isEmpty() ? List.of(field.numbered(field.name())) : free, read, hidden);
      taken.addAll(names);
      chosen.add(
          new NumberedField(
              field.number(),
              now.type(),
              names,
              of(
                  field.fields(),
                  now.fields(),
                  read.inside(field, names),
                  hidden.inside(field, names))));
    }
    return chosen;
  }

  private static List<String> pick(
      NumberedField field, List<String> free, NamePaths read, NamePaths hidden)
      throws BadValueException {
    List<String> secret = field.names().stream().filter(hidden::has).toList();
    if (secret.isEmpty()) {
      // A name in another letter case would give its column the value twice.
      Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      List<String> wanted = free.stream().filter(name -> read.has(name) && seen.add(name)).toList();
      return wanted.isEmpty() ? free.subList(0, 1) : wanted;
    }
    // One name must hide all that any of the others does.
    for (String name : free) {
      NamePaths own = hidden.below(name);
      if (own.endsHere()
          || secret.stream()
              .allMatch(other -> own.paths().containsAll(hidden.below(other).paths()))) {
        return List.of(name);
      }
    }
    throw new BadValueException(
        "field %d has been called %s, which the privacy block names, but is read as %s; make it as private under that name"
            .formatted(field.number(), String.join(" and ", secret), free.get(0)));
  }
}
