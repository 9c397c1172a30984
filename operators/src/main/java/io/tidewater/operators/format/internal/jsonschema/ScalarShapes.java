package io.tidewater.operators.format.internal.jsonschema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.LogicalType;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Converted;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Plain;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Vague;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The shapes of scalars, by JSON Schema's formats and the annotations of Connect's converter. */
final class ScalarShapes {
  private static final String CONNECT_TYPE = "connect.type";

  private ScalarShapes() {}

  static JsonShape of(String type, JsonNode node) throws BadValueException {
    String stored = node.path(CONNECT_TYPE).asText(type);
    Simple physical =
        switch (stored) {
          case "boolean" -> Simple.BOOLEAN;
          case "int8", "int16", "int32" -> Simple.INT;
          case "int64", "integer" -> Simple.LONG;
          case "float32" -> Simple.FLOAT;
          case "float64", "number" -> Simple.DOUBLE;
          case "string" -> Simple.STRING;
          case "bytes" -> Simple.BINARY;
          default -> null;
        };
    if (physical == null) {
      return Vague.ANY;
    }
    String title = node.path("title").asText("");
    Map<String, String> parameters = new TreeMap<>();
    for (String name : List.of("scale", "connect.decimal.precision")) {
      JsonNode value = node.path("connect.parameters").path(name);
      if (value.isValueNode()) {
        parameters.put(name, value.asText());
      }
    }
    LogicalType logical = LogicalTypes.of(title, parameters, physical);
    if (!(logical instanceof LogicalType.Plain)) {
      return new Converted(stored, physical, logical, title + parameters);
    }
    return new Plain(logical.type() == Simple.STRING ? ofFormat(node) : logical.type());
  }

  /** By the values in {@code enum} or {@code const}, for a schema that names no type. */
  static JsonShape ofListed(JsonNode node) {
    ColumnType type = null;
    Iterable<JsonNode> values = node.has("const") ? List.of(node.path("const")) : node.path("enum");
    for (JsonNode value : values) {
      if (value.isContainerNode()) {
        return Vague.MIXED;
      }
      if (!value.isNull()) {
        ColumnType own =
            value.isNumber()
                ? (value.isIntegralNumber() ? Simple.LONG : Simple.DOUBLE)
                : (value.isBoolean() ? Simple.BOOLEAN : Simple.STRING);
        type = type == null ? own : ShapeMerger.wider(type, own);
      }
    }
    return type != null ? new Plain(type) : values.iterator().hasNext() ? Vague.NULL : Vague.ANY;
  }

  static boolean isAnyScale(JsonNode node, Map<String, JsonShape> members) {
    return members.size() == 2
        && members.get("scale") instanceof Plain scale
        && members.get("value") instanceof Plain value
        && LogicalTypes.isVariableScaleDecimal(
            node.path("title").asText(),
            new ColumnType.Struct(
                List.of(
                    new ColumnType.Field("scale", scale.type()),
                    new ColumnType.Field("value", value.type()))));
  }

  /** A {@code time} has an offset, which a column of that type cannot hold. */
  private static ColumnType ofFormat(JsonNode node) {
    return switch (node.path("format").asText()) {
      case "date-time" -> Simple.TIMESTAMPTZ;
      case "date" -> Simple.DATE;
      case "uuid" -> Simple.UUID;
      default ->
          node.path("contentEncoding").asText().equals("base64") ? Simple.BINARY : Simple.STRING;
    };
  }
}
