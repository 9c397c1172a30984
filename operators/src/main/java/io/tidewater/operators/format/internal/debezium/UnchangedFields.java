package io.tidewater.operators.format.internal.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.StrictJson;
import java.io.ByteArrayOutputStream;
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

  /** A field's text, from its name to the end of its value. */
  private record Field(Payload text, boolean isMarker, boolean isEmpty) {}

  private final StrictJson json;
  private final UnavailableMarkers markers;

  UnchangedFields(StrictJson json, UnavailableMarkers markers) {
    this.json = json;
    this.markers = markers;
  }

  /** Fills in what the earlier image of the row knows, and leaves out the rest. */
  Result resolve(Payload row, @Nullable Payload earlier) throws BadValueException {
    Map<String, Field> known = earlier == null ? Map.of() : fields(earlier);
    List<String> missing = new ArrayList<>();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write('{');
    for (Map.Entry<String, Field> entry : fields(row).entrySet()) {
      Field field = entry.getValue();
      if (field.isMarker()) {
        field = known.get(entry.getKey());
        if (field == null || field.isMarker() || field.isEmpty()) {
          missing.add(entry.getKey());
          continue;
        }
      }
      if (out.size() > 1) {
        out.write(',');
      }
      Payload text = field.text();
      out.write(text.json(), text.start(), text.end() - text.start());
    }
    out.write('}');
    return new Result(
        new Payload(out.toByteArray(), 0, out.size(), row.schema(), row.written()),
        List.copyOf(missing));
  }

  private Map<String, Field> fields(Payload row) throws BadValueException {
    return json.read(
        row,
        parser -> {
          Map<String, Field> fields = new LinkedHashMap<>();
          while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            if (fields.put(name, field(row, parser)) != null) {
              throw StrictJson.repeated(name);
            }
          }
          return fields;
        });
  }

  private Field field(Payload row, JsonParser parser) throws IOException {
    int start = StrictJson.tokenStart(row, parser);
    JsonToken token = parser.nextToken();
    long tokensBefore = parser.currentTokenCount();
    boolean isMarker = markers.skip(parser);
    boolean isEmpty =
        switch (token) {
          case VALUE_STRING ->
              parser.getTextLength() <= 2 && EMPTY_STRINGS.contains(parser.getText());
          case START_ARRAY, START_OBJECT -> parser.currentTokenCount() == tokensBefore + 1;
          default -> true; // Nulls, numbers and booleans are never stored out of line.
        };
    return new Field(StrictJson.since(start, row, parser), isMarker, isEmpty);
  }
}
