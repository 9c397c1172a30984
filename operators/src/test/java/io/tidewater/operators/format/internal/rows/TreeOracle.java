package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a valid document should decode to, worked out from its tree with the JDK's parsers. */
final class TreeOracle {

  private TreeOracle() {}

  /** The value as {@link Fixtures#show} prints it. */
  static String value(ColumnType type, JsonNode node) {
    if (node.isNull() || node.isMissingNode()) {
      return "null";
    }
    if (type instanceof Struct struct) {
      return join(
          "(", struct.fields().stream().map(f -> value(f.type(), node.path(f.name()))), ")");
    }
    if (type instanceof ListOf list) {
      return join("[", node.valueStream().map(each -> value(list.element(), each)), "]");
    }
    if (type instanceof MapOf map) {
      return join(
          "{",
          node.propertyStream().map(e -> e.getKey() + "=" + value(map.value(), e.getValue())),
          "}");
    }
    if (type instanceof Decimal decimal) {
      return node.decimalValue().setScale(decimal.scale()).toPlainString();
    }
    String text = node.asText();
    return Fixtures.show(
        switch (type instanceof Fixed ? Simple.BINARY : (Simple) type) {
          case BOOLEAN, INT, LONG, STRING -> text;
          case FLOAT -> Float.valueOf(text);
          case DOUBLE -> Double.valueOf(text);
          case DATE -> LocalDate.parse(text).toEpochDay();
          case TIME -> LocalTime.parse(text).toNanoOfDay() / 1000;
          case TIMESTAMP, TIMESTAMP_NS -> LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
          case TIMESTAMPTZ, TIMESTAMPTZ_NS -> OffsetDateTime.parse(text).toInstant();
          case VARIANT -> throw new IllegalArgumentException("Not a scalar");
          case UUID -> text.replace("-", "");
          case BINARY -> Base64.getDecoder().decode(text);
        });
  }

  /** What the type does not take; a null node if that is nothing. */
  static JsonNode extra(ColumnType type, JsonNode node) {
    if (type instanceof ListOf list) {
      ArrayNode rest = JsonNodeFactory.instance.arrayNode();
      node.forEach(each -> rest.add(extra(list.element(), each)));
      while (rest.path(rest.size() - 1).isNull()) {
        rest.remove(rest.size() - 1);
      }
      return rest.isEmpty() ? NullNode.instance : rest;
    }
    ObjectNode rest = JsonNodeFactory.instance.objectNode();
    for (Map.Entry<String, JsonNode> entry : node.properties()) {
      ColumnType taker = takerOf(type, entry.getKey());
      JsonNode left = taker == null ? entry.getValue() : extra(taker, entry.getValue());
      if (taker == null || !left.isNull()) {
        rest.set(entry.getKey(), left);
      }
    }
    return rest.isEmpty() ? NullNode.instance : rest;
  }

  private static ColumnType takerOf(ColumnType type, String name) {
    if (type instanceof MapOf map) {
      return map.value();
    }
    return ((Struct) type)
        .fields().stream()
            .filter(f -> f.name().equals(name))
            .map(Field::type)
            .findAny()
            .orElse(null);
  }

  private static String join(String open, Stream<String> parts, String close) {
    return parts.collect(Collectors.joining(" ", open, close));
  }
}
