package io.tidewater.operators.format.internal.recognition;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The names in the first levels of a value. A list stands for its first element.
 *
 * @param fields empty for a scalar
 */
record FieldOutline(Map<String, FieldOutline> fields) {
  /** Enough for a row in an envelope in a wrapper. */
  private static final int LEVELS = 3;

  private static final int MAX_FIELDS = 1000;
  private static final FieldOutline SCALAR = new FieldOutline(Map.of());

  /** Empty unless it is a sound object. */
  static Optional<FieldOutline> of(Payload payload, PayloadParser parser) {
    try {
      return Optional.of(
          parser.read(
              payload,
              cursor -> {
                if (!cursor.isAt(JsonToken.START_OBJECT)) {
                  throw PayloadParser.expected("an object", cursor);
                }
                return read(cursor, LEVELS);
              }));
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }

  FieldOutline get(String name) {
    return fields.getOrDefault(name, SCALAR);
  }

  boolean hasAll(String... names) {
    return Stream.of(names).allMatch(fields::containsKey);
  }

  boolean hasAny(String... names) {
    return Stream.of(names).anyMatch(fields::containsKey);
  }

  boolean hasInAnyCase(String name) {
    return fields.keySet().stream().anyMatch(name::equalsIgnoreCase);
  }

  /** Whether it is Kafka Connect's wrapper around a value. */
  boolean isWrapper() {
    return fields.size() == 2 && hasAll("schema", "payload") && !get("payload").fields.isEmpty();
  }

  private static FieldOutline read(ValueCursor cursor, int levels) throws IOException {
    if (levels > 0 && cursor.isAt(JsonToken.START_ARRAY)) {
      FieldOutline first = null;
      while (cursor.next() != JsonToken.END_ARRAY) {
        FieldOutline each = read(cursor, first == null ? levels : 0);
        first = first == null ? each : first;
      }
      return first == null ? SCALAR : first;
    }
    if (levels == 0 || !cursor.isAt(JsonToken.START_OBJECT)) {
      cursor.skipChildren();
      return SCALAR;
    }
    Map<String, FieldOutline> fields = new HashMap<>();
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      cursor.next();
      FieldOutline value = read(cursor, levels - 1);
      if (fields.size() < MAX_FIELDS) {
        fields.put(name, value);
      }
    }
    return new FieldOutline(fields);
  }
}
