package io.tidewater.operators.format.internal.jsonschema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.AnyScale;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Elements;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Entries;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Members;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Vague;
import io.tidewater.operators.format.internal.jsonschema.SchemaDocuments.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the shape of one schema's values. Keywords that only restrict them are passed over. */
final class ShapeCompiler {
  private static final int MAX_TYPES = 50_000;
  private static final int MAX_DEPTH = 200;

  private final SchemaDocuments documents;
  private final ShapeMerger merger = new ShapeMerger();
  private final Set<JsonNode> open = Collections.newSetFromMap(new IdentityHashMap<>());
  private final IdentityHashMap<JsonNode, JsonShape> scalars = new IdentityHashMap<>();
  private int types;

  ShapeCompiler(SchemaDocuments documents) {
    this.documents = documents;
  }

  JsonShape compile() throws BadValueException {
    return shape(documents.main());
  }

  private JsonShape shape(Place outer) throws BadValueException {
    Place place = documents.enter(outer);
    JsonNode node = place.node();
    count();
    if (open.size() >= MAX_DEPTH) {
      throw tooLarge();
    }
    if (!node.isObject()) {
      return node.isBoolean() && !node.asBoolean() ? Vague.NULL : Vague.ANY;
    }
    if (!open.add(node)) {
      // No column can hold itself.
      return Vague.MIXED;
    }
    JsonShape shape = own(place);
    if (node.path("$ref").isTextual()) {
      shape = merger.both(shape, shape(documents.resolve(node.path("$ref").asText(), place)));
    }
    for (JsonNode part : node.path("allOf")) {
      shape = merger.both(shape, shape(place.at(part)));
    }
    shape = merger.both(shape, branches(node.path("oneOf"), place));
    shape = merger.both(shape, branches(node.path("anyOf"), place));
    open.remove(node);
    return shape;
  }

  private JsonShape branches(JsonNode list, Place place) throws BadValueException {
    JsonShape shape = list.isEmpty() ? Vague.ANY : Vague.NULL;
    for (JsonNode branch : list) {
      shape = merger.either(shape, shape(place.at(branch)));
    }
    return shape;
  }

  private JsonShape own(Place place) throws BadValueException {
    JsonNode node = place.node();
    JsonNode type = node.path("type");
    if (type.isTextual()) {
      return ofType(type.asText(), place);
    }
    if (type.isArray()) {
      JsonShape shape = Vague.NULL;
      for (JsonNode each : type) {
        count();
        shape = merger.either(shape, ofType(each.asText(), place));
      }
      return shape;
    }
    if (node.has("properties")) {
      return object(place);
    }
    if (node.has("items")) {
      return array(place);
    }
    // A long list of values may be referred to from many places.
    return scalars.computeIfAbsent(node, ScalarShapes::ofListed);
  }

  private JsonShape ofType(String type, Place place) throws BadValueException {
    return switch (type) {
      case "null" -> Vague.NULL;
      case "object" -> object(place);
      case "array" -> array(place);
      default -> ScalarShapes.of(type, place.node());
    };
  }

  private JsonShape array(Place place) throws BadValueException {
    JsonNode items = place.node().path("items");
    // The elements of a tuple each have a type of their own.
    boolean isTuple = items.isArray() || place.node().has("prefixItems");
    return isTuple ? Vague.MIXED : new Elements(shape(place.at(items)));
  }

  private JsonShape object(Place place) throws BadValueException {
    JsonNode node = place.node();
    JsonNode others = node.path("additionalProperties");
    JsonNode patterns = node.path("patternProperties");
    if (node.path("properties").isEmpty() && (!others.isEmpty() || !patterns.isEmpty())) {
      JsonShape value = patterns.isEmpty() ? Vague.NULL : branches(patterns, place);
      return new Entries(
          others.isMissingNode() ? value : merger.either(value, shape(place.at(others))));
    }
    // Connect's converter writes the fields in no order, and numbers them.
    List<Map.Entry<String, JsonNode>> properties =
        new ArrayList<>(node.path("properties").properties());
    properties.sort(
        Comparator.comparingInt(
            each -> each.getValue().path("connect.index").asInt(Integer.MAX_VALUE)));
    Map<String, JsonShape> members = new LinkedHashMap<>();
    Set<String> nullWhenAdded = new HashSet<>();
    for (Map.Entry<String, JsonNode> property : properties) {
      members.put(property.getKey(), shape(place.at(property.getValue())));
      if (isNullWhenAdded(property.getValue())) {
        nullWhenAdded.add(property.getKey());
      }
    }
    return ScalarShapes.isAnyScale(node, members)
        ? new AnyScale()
        : new Members(members, nullWhenAdded);
  }

  /** As Connect's converter writes an optional field without a default. */
  private static boolean isNullWhenAdded(JsonNode field) {
    JsonNode branches = field.path("oneOf");
    return branches.size() == 2
        && Stream.of(branches.path(0), branches.path(1))
            .anyMatch(each -> each.path("type").asText().equals("null"))
        && Stream.of(field, branches.path(0), branches.path(1))
            .noneMatch(each -> each.hasNonNull("default"));
  }

  private void count() throws BadValueException {
    if (++types > MAX_TYPES) {
      throw tooLarge();
    }
  }

  private static BadValueException tooLarge() {
    return new BadValueException(
        "it passes the limit of %d types or %d levels; declare columns"
            .formatted(MAX_TYPES, MAX_DEPTH));
  }
}
