package io.tidewater.operators.decode;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a record's type has unions, which are structs with a field for each branch. A path has the
 * names of fields and branches, and {@link #MEMBER} for what a list or a map holds.
 */
public final class Branches {
  /** For an encoding that has no unions. */
  public static final Branches NONE = new Branches(Set.of(), Map.of());

  /** The step into a list's elements or a map's values. */
  public static final String MEMBER = "[]";

  private final Set<List<String>> unions;
  private final Map<List<String>, String> names;

  /** Takes the unions' places, and for each other place the name that its type has as a branch. */
  public Branches(Set<List<String>> unions, Map<List<String>, String> names) {
    this.unions = Set.copyOf(unions);
    this.names = Map.copyOf(names);
  }

  /** Whether there is nothing to know. */
  public boolean isEmpty() {
    return names.isEmpty();
  }

  /** Whether the struct at this place is a union of several types. */
  public boolean isUnion(List<String> path) {
    return unions.contains(path);
  }

  /** The field that a union would have for the single type at this place. */
  public @Nullable String nameAt(List<String> path) {
    return names.get(path);
  }
}
