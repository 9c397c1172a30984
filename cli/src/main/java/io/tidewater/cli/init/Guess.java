package io.tidewater.cli.init;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The type that holds all values of a field.
 *
 * @param type null if there is none, so that the field stays in {@code _extra}
 * @param note why, if that is not plain; else empty
 * @param values those that are not null, in the order of the sample
 * @param parts a struct's fields, or under {@link #INSIDE} a list's element or a map's value
 */
record Guess(@Nullable ColumnType type, String note, List<Node> values, Map<String, Guess> parts) {
  static final String INSIDE = "";

  static Guess of(ColumnType type, String note, List<Node> values) {
    return new Guess(type, note, values, Map.of());
  }

  static Guess leftOut(String why) {
    return new Guess(null, why, List.of(), Map.of());
  }

  Guess inside() {
    return Objects.requireNonNull(parts.get(INSIDE));
  }

  /** The values of a field that is not nested. */
  List<String> texts() {
    return values.stream().map(value -> ((Node.Scalar) value).text()).toList();
  }

  boolean isTimestamp() {
    return type == Simple.TIMESTAMPTZ
        || type == Simple.TIMESTAMP
        || type == Simple.TIMESTAMPTZ_NS
        || type == Simple.TIMESTAMP_NS;
  }
}
