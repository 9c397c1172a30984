package io.tidewater.operators.format.internal.rows;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds what a field's name stands for: by its exact spelling, or else in any letter case. */
final class FieldLookup<T> {
  private final Map<String, T> exact;
  private final Map<String, T> folded = new HashMap<>();

  /** Names that differ only in case match only exactly, and so do those that are not lenient. */
  FieldLookup(Map<String, T> exact, Predicate<T> lenient) {
    this.exact = new HashMap<>();
    exact.forEach((name, value) -> this.exact.put(name.intern(), value));
    Set<String> seen = new HashSet<>();
    exact.forEach(
        (name, value) -> {
          String key = fold(name);
          if (seen.add(key) && lenient.test(value)) {
            folded.put(key, value);
          } else {
            folded.remove(key);
          }
        });
  }

  static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Nullable T find(String name) {
    T value = exact.get(name);
    return value != null || folded.isEmpty() ? value : folded.get(fold(name));
  }
}
