package io.tidewater.operators.format.internal.debezium;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes the markers of unchanged values out of a row. */
final class UnchangedFields {
  // Where a row's old image holds only its key, required columns are filled with these.
  private static final Set<String> EMPTY_STRINGS = Set.of("", "{}", "[]");

  /** A row without markers, and the fields that it now lacks. */
  record Result(Payload row, List<String> missing) {}

  /** A field's value. */
  private record Field(Payload value, boolean isMarker, boolean isEmpty) {}

  private final PayloadParser parser;
  private final UnavailableMarkers markers;

  UnchangedFields(PayloadParser parser, UnavailableMarkers markers) {
    this.parser = parser;
    this.markers = markers;
  }

  /** Fills in what the earlier image of the row knows, and leaves out the rest. */
  Result resolve(Payload row, @Nullable Payload earlier) throws BadValueException {
    Map<String, Field> known = earlier == null ? Map.of() : fields(earlier);
    List<String> missing = new ArrayList<>();
    // The row is only a part of its record, whose size has been checked.
    TypedPayloadBuilder out = new TypedPayloadBuilder(Integer.MAX_VALUE);
    try {
      out.startObject();
      for (Map.Entry<String, Field> entry : fields(row).entrySet()) {
        Field field = entry.getValue();
        if (field.isMarker()) {
          field = known.get(entry.getKey());
          if (field == null || field.isMarker() || field.isEmpty()) {
            missing.add(entry.getKey());
            continue;
          }
        }
        out.name(entry.getKey());
        try (ValueCursor value = parser.open(field.value())) {
          value.next();
          out.copy(value);
        }
      }
      out.endObject();
    } catch (IOException e) {
      throw new BadValueException("with its unchanged values, the row passes a limit on its size");
    }
    return new Result(out.build(row.schema(), row.written()), List.copyOf(missing));
  }

  private Map<String, Field> fields(Payload row) throws BadValueException {
    return parser.read(
        row,
        cursor -> {
          Map<String, Field> fields = new LinkedHashMap<>();
          while (cursor.next() == JsonToken.FIELD_NAME) {
            String name = cursor.name();
            if (fields.put(name, field(cursor)) != null) {
              throw PayloadParser.repeated(name);
            }
          }
          return fields;
        });
  }

  private Field field(ValueCursor cursor) throws IOException {
    JsonToken token = cursor.next();
    int start = cursor.position();
    long tokensBefore = cursor.tokenCount();
    boolean isMarker = markers.skip(cursor);
    boolean isEmpty =
        switch (token) {
          case VALUE_STRING -> cursor.textLength() <= 2 && EMPTY_STRINGS.contains(cursor.text());
          case START_ARRAY, START_OBJECT -> cursor.tokenCount() == tokensBefore + 1;
          default -> true; // Nulls, numbers and booleans are never stored out of line.
        };
    return new Field(cursor.since(start), isMarker, isEmpty);
  }
}
