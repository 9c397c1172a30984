package io.tidewater.operators.format.internal.numbers;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The paths that a pipeline names at or below one place in a record. Names match in any letter
 * case. A list adds no step to a path, and a map adds one for its key.
 */
public record NamePaths(List<List<String>> paths) implements Serializable {
  public static final NamePaths NONE = new NamePaths(List.of());

  /** The paths that go on in a field. */
  public NamePaths below(String name) {
    return after(step -> step.equalsIgnoreCase(name));
  }

  /** The paths that go on in a map's values. */
  public NamePaths belowAnyKey() {
    return after(step -> true);
  }

  public NamePaths and(NamePaths others) {
    return new NamePaths(Stream.concat(paths.stream(), others.paths.stream()).toList());
  }

  public boolean isEmpty() {
    return paths.isEmpty();
  }

  /** Whether a path ends here. */
  public boolean endsHere() {
    return paths.contains(List.<String>of());
  }

  /** Whether a path goes through a field of this name, or ends in it. */
  public boolean has(String name) {
    return paths.stream().anyMatch(path -> !path.isEmpty() && path.get(0).equalsIgnoreCase(name));
  }

  /** A name that a path begins with, and that is none of these. */
  public Optional<String> nameBeyond(Collection<String> names) {
    Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    known.addAll(names);
    return paths.stream()
        .filter(path -> !path.isEmpty())
        .map(path -> path.get(0))
        .filter(name -> !known.contains(name))
        .findFirst();
  }

  /** The paths that go on in a field that has these names. */
  NamePaths inside(NumberedField field, List<String> names) {
    NamePaths rest = after(step -> names.stream().anyMatch(step::equalsIgnoreCase));
    return field.isMap() ? rest.belowAnyKey() : rest;
  }

  private NamePaths after(Predicate<String> step) {
    return new NamePaths(
        paths.stream()
            .filter(path -> !path.isEmpty() && step.test(path.get(0)))
            .map(path -> path.subList(1, path.size()))
            .toList());
  }
}
