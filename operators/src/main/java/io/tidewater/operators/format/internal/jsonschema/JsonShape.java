package io.tidewater.operators.format.internal.jsonschema;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.connect.LogicalType;
import java.util.Map;
import java.util.Set;

/** What a JSON Schema says of the values at one place, as far as it bears on a column. */
sealed interface JsonShape {
  /** A column for it holds a scalar's text, and the JSON of an object or an array. */
  enum Vague implements JsonShape {
    /** The schema says nothing. */
    ANY,
    /** Only null, which every column holds. */
    NULL,
    /** No other type holds all that it allows. */
    MIXED
  }

  /** A value that its column reads as it stands. */
  record Plain(ColumnType type) implements JsonShape {}

  /**
   * A value that Kafka Connect has stored as another type.
   *
   * @param stored that type's name in Connect
   * @param annotations all that the conversion depends on
   */
  record Converted(String stored, ColumnType physical, LogicalType logical, String annotations)
      implements JsonShape {}

  /** Debezium's decimal with a scale of its own. */
  record AnyScale() implements JsonShape {}

  record Elements(JsonShape element) implements JsonShape {}

  /** An object whose names are data. */
  record Entries(JsonShape value) implements JsonShape {}

  /** An object with named fields, which may have others too. It equals only itself. */
  final class Members implements JsonShape {
    final Map<String, JsonShape> byName;

    /** Those that may be null, and have no default. */
    final Set<String> nullWhenAdded;

    Members(Map<String, JsonShape> byName, Set<String> nullWhenAdded) {
      this.byName = byName;
      this.nullWhenAdded = nullWhenAdded;
    }
  }
}
