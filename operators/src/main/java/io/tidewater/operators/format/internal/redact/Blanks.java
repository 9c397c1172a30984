package io.tidewater.operators.format.internal.redact;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The values to take out at or below one place in a record. Names match in any letter case, and a
 * path goes on through each element of a list.
 *
 * @param paths an empty one stands for the value at this place, with all that it holds
 * @param marks the paths of scalars that must go on telling whether their text is {@code mark}
 */
public record Blanks(List<List<String>> paths, List<List<String>> marks, String mark) {

  /** Without marks. */
  public Blanks(List<List<String>> paths) {
    this(paths, List.of(), "");
  }

  /** The same paths, in each of these parts of a record. */
  public Blanks within(List<List<String>> parts) {
    return new Blanks(prefixed(parts, paths), prefixed(parts, marks), mark);
  }

  /** What goes for a field that has these names. */
  public Blanks below(String... names) {
    if (paths.isEmpty()) {
      return this;
    }
    Set<String> folded = Stream.of(names).map(Blanks::fold).collect(Collectors.toSet());
    return new Blanks(
        isWhole() ? List.of(List.of()) : rest(paths, folded), rest(marks, folded), mark);
  }

  /** These and the others. */
  public Blanks and(Blanks others) {
    return new Blanks(
        Stream.concat(paths.stream(), others.paths.stream()).distinct().toList(),
        Stream.concat(marks.stream(), others.marks.stream()).distinct().toList(),
        mark);
  }

  /** Whether no value is to go. */
  public boolean isNothing() {
    return paths.isEmpty();
  }

  /** Whether the value at this place is to go. */
  public boolean isWhole() {
    return paths.contains(List.<String>of());
  }

  /** Whether a scalar at this place is a mark. */
  public boolean isMark() {
    return marks.contains(List.<String>of());
  }

  /** Whether the value at this place is to go, and no mark lies in it. */
  public boolean sparesNothing() {
    return isWhole() && marks.isEmpty();
  }

  /** Whether the value at this path is to go. */
  public boolean covers(List<String> path) {
    Blanks here = this;
    for (String name : path) {
      here = here.below(name);
    }
    return here.isWhole();
  }

  /** A name as it is compared. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static List<List<String>> rest(List<List<String>> paths, Set<String> names) {
    return paths.stream()
        .filter(path -> !path.isEmpty() && names.contains(fold(path.get(0))))
        .map(path -> path.subList(1, path.size()))
        .toList();
  }

  private static List<List<String>> prefixed(List<List<String>> parts, List<List<String>> paths) {
    return parts.stream()
        .flatMap(
            part ->
                paths.stream().map(path -> Stream.concat(part.stream(), path.stream()).toList()))
        .toList();
  }
}
