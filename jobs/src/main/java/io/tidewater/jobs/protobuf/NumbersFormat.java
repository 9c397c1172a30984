package io.tidewater.jobs.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import io.tidewater.sinks.model.LongProperty;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** The fields that one message has had in one topic's keys or values, as a table property. */
final class NumbersFormat {
  private static final String PREFIX = "tidewater.field-numbers.";
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private NumbersFormat() {}

  /** The property, or the several that a wide message needs. */
  static Map<String, String> properties(
      String subject, String message, List<NumberedField> fields) {
    ObjectNode value =
        JSON.createObjectNode()
            .put("version", VERSION)
            .put("subject", subject)
            .put("message", message);
    write(fields, value.putArray("fields"));
    return LongProperty.split(prefixOf(message) + hash(subject), value.toString());
  }

  /**
   * The message's fields, by subject.
   *
   * @throws InputException if a property is of a later version, or spoilt
   */
  static Map<String, List<NumberedField>> read(Map<String, String> properties, String message) {
    String prefix = prefixOf(message);
    Map<String, List<NumberedField>> bySubject = new HashMap<>();
    for (String name : properties.keySet()) {
      if (name.startsWith(prefix) && name.indexOf('.', prefix.length()) < 0) {
        try {
          JsonNode value = JSON.readTree(LongProperty.read(properties, name));
          if (value.required("version").asInt() != VERSION) {
            throw new InputException(
                "The table property %s was written by a later version of Tidewater. Upgrade it."
                    .formatted(name));
          }
          bySubject.put(value.required("subject").asText(), fields(value.required("fields")));
        } catch (JsonProcessingException | IllegalArgumentException e) {
          throw new InputException(
              "The table property %s does not hold the field numbers of %s. Restore it, or remove it if no field has been renamed."
                  .formatted(name, message));
        }
      }
    }
    return bySubject;
  }

  /** Only the properties of this format. */
  static Map<String, String> among(Map<String, String> properties) {
    return properties.entrySet().stream()
        .filter(property -> property.getKey().startsWith(PREFIX))
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static void write(List<NumberedField> fields, ArrayNode out) {
    for (NumberedField field : fields) {
      ArrayNode entry = out.addArray().add(field.number()).add(field.type());
      field.names().forEach(entry.addArray()::add);
      if (!field.fields().isEmpty()) {
        write(field.fields(), entry.addArray());
      }
    }
  }

  private static List<NumberedField> fields(JsonNode entries) {
    List<NumberedField> fields = new ArrayList<>();
    for (JsonNode entry : entries) {
      var unused = entry.required(2).required(0);
      fields.add(
          new NumberedField(
              entry.required(0).asInt(),
              entry.required(1).asText(),
              entry.get(2).valueStream().map(JsonNode::asText).toList(),
              fields(entry.path(3))));
    }
    return fields;
  }

  private static String prefixOf(String message) {
    return PREFIX + hash(message) + "-";
  }

  private static String hash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
  }
}
