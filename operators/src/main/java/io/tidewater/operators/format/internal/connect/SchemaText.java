package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A Connect schema as it is written, in which the properties may come in any order. */
final class SchemaText {
  String type = "";
  boolean isOptional = true;
  @Nullable String name;
  @Nullable String field;
  @Nullable JsonPayload fallback;
  @Nullable SchemaText items;
  @Nullable SchemaText keys;
  @Nullable SchemaText values;
  final Map<String, String> parameters = new HashMap<>();
  final List<SchemaText> fields = new ArrayList<>();

  private SchemaText() {}

  static SchemaText read(JsonCursor cursor) throws IOException, BadValueException {
    require(JsonToken.START_OBJECT, "an object", cursor);
    SchemaText schema = new SchemaText();
    Set<String> seen = new HashSet<>();
    for (String key = cursor.nextName(); key != null; key = cursor.nextName()) {
      if (!seen.add(key)) {
        throw PayloadParser.repeated(key);
      }
      if (cursor.next() != JsonToken.VALUE_NULL) {
        schema.readProperty(key, cursor);
      }
    }
    return schema;
  }

  @Nullable SchemaText field(String wanted) {
    return fields.stream().filter(each -> wanted.equals(each.field)).findFirst().orElse(null);
  }

  private void readProperty(String key, JsonCursor cursor) throws IOException, BadValueException {
    switch (key) {
      case "type" -> type = string(cursor);
      case "optional" -> {
        isOptional = !cursor.isAt(JsonToken.VALUE_FALSE);
        cursor.skipChildren();
      }
      case "name" -> name = string(cursor);
      case "field" -> field = string(cursor);
      case "default" -> fallback = cursor.skipValue();
      case "items" -> items = read(cursor);
      case "keys" -> keys = read(cursor);
      case "values" -> values = read(cursor);
      case "parameters" -> readParameters(cursor);
      case "fields" -> {
        require(JsonToken.START_ARRAY, "an array of fields", cursor);
        while (cursor.next() != JsonToken.END_ARRAY) {
          fields.add(read(cursor));
        }
      }
      default -> cursor.skipChildren();
    }
  }

  private void readParameters(JsonCursor cursor) throws IOException, BadValueException {
    require(JsonToken.START_OBJECT, "an object of parameters", cursor);
    for (String key = cursor.nextName(); key != null; key = cursor.nextName()) {
      if (!cursor.next().isScalarValue()) {
        throw PayloadParser.expected("a string as a parameter", cursor);
      }
      if (parameters.put(key, cursor.text()) != null) {
        throw PayloadParser.repeated(key);
      }
    }
  }

  private static String string(JsonCursor cursor) throws IOException, BadValueException {
    require(JsonToken.VALUE_STRING, "a string", cursor);
    return cursor.text();
  }

  private static void require(JsonToken token, String expected, JsonCursor cursor)
      throws BadValueException {
    if (!cursor.isAt(token)) {
      throw PayloadParser.expected(expected, cursor);
    }
  }
}
