package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.StrictJson;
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
  @Nullable Payload fallback;
  @Nullable SchemaText items;
  @Nullable SchemaText keys;
  @Nullable SchemaText values;
  final Map<String, String> parameters = new HashMap<>();
  final List<SchemaText> fields = new ArrayList<>();

  private SchemaText() {}

  static SchemaText read(Payload text, JsonParser parser) throws IOException, BadValueException {
    require(JsonToken.START_OBJECT, "an object", parser);
    SchemaText schema = new SchemaText();
    Set<String> seen = new HashSet<>();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      if (!seen.add(key)) {
        throw StrictJson.repeated(key);
      }
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        schema.readProperty(key, text, parser);
      }
    }
    return schema;
  }

  @Nullable SchemaText field(String wanted) {
    return fields.stream().filter(each -> wanted.equals(each.field)).findFirst().orElse(null);
  }

  private void readProperty(String key, Payload text, JsonParser parser)
      throws IOException, BadValueException {
    switch (key) {
      case "type" -> type = string(parser);
      case "optional" -> {
        isOptional = !parser.hasToken(JsonToken.VALUE_FALSE);
        parser.skipChildren();
      }
      case "name" -> name = string(parser);
      case "field" -> field = string(parser);
      case "default" -> fallback = StrictJson.skip(text, parser);
      case "items" -> items = read(text, parser);
      case "keys" -> keys = read(text, parser);
      case "values" -> values = read(text, parser);
      case "parameters" -> readParameters(parser);
      case "fields" -> {
        require(JsonToken.START_ARRAY, "an array of fields", parser);
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          fields.add(read(text, parser));
        }
      }
      default -> parser.skipChildren();
    }
  }

  private void readParameters(JsonParser parser) throws IOException, BadValueException {
    require(JsonToken.START_OBJECT, "an object of parameters", parser);
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      if (!parser.nextToken().isScalarValue()) {
        throw StrictJson.expected("a string as a parameter", parser);
      }
      if (parameters.put(key, parser.getText()) != null) {
        throw StrictJson.repeated(key);
      }
    }
  }

  private static String string(JsonParser parser) throws IOException, BadValueException {
    require(JsonToken.VALUE_STRING, "a string", parser);
    return parser.getText();
  }

  private static void require(JsonToken token, String expected, JsonParser parser)
      throws BadValueException {
    if (!parser.hasToken(token)) {
      throw StrictJson.expected(expected, parser);
    }
  }
}
