package io.tidewater.sinks.internal.schema;

import io.tidewater.sinks.variant.CanonicalVariant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/** Equality of Iceberg's generic values. Their own takes a {@code fixed} by identity. */
public final class SameValues {
  private SameValues() {}

  /** A null equals a null, and NaN equals NaN. */
  public static boolean test(@Nullable Object one, @Nullable Object other) {
    if (one instanceof Record left && other instanceof Record right) {
      return IntStream.range(0, left.size()).allMatch(i -> test(left.get(i), right.get(i)));
    }
    if (one instanceof List<?> left && other instanceof List<?> right) {
      return left.size() == right.size()
          && IntStream.range(0, left.size()).allMatch(i -> test(left.get(i), right.get(i)));
    }
    if (one instanceof Map<?, ?> left && other instanceof Map<?, ?> right) {
      return left.size() == right.size()
          && left.entrySet().stream().allMatch(entry -> has(right, entry));
    }
    if (one instanceof Variant left && other instanceof Variant right) {
      return CanonicalVariant.text(left).equals(CanonicalVariant.text(right));
    }
    return Objects.deepEquals(one, other);
  }

  private static boolean has(Map<?, ?> map, Map.Entry<?, ?> wanted) {
    return map.containsKey(wanted.getKey())
        ? test(wanted.getValue(), map.get(wanted.getKey()))
        : map.entrySet().stream()
            .anyMatch(
                entry ->
                    test(entry.getKey(), wanted.getKey())
                        && test(entry.getValue(), wanted.getValue()));
  }
}
