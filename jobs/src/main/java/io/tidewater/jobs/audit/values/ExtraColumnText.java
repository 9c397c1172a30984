package io.tidewater.jobs.audit.values;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Reads the text of {@code _extra}, in which the order of fields means nothing. */
public final class ExtraColumnText {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private ExtraColumnText() {}

  /** Its fields; none for a null. Text that is no object is one field without a name. */
  public static ObjectNode fields(@Nullable String text) {
    if (text == null) {
      return JSON.createObjectNode();
    }
    try {
      if (JSON.readTree(text) instanceof ObjectNode object) {
        return object;
      }
    } catch (JsonProcessingException | NumberFormatException notJson) {
      // It can still be compared as text.
    }
    return JSON.createObjectNode().put("", text);
  }

  /** The same, without the objects and arrays that hold no value. */
  public static JsonNode values(@Nullable String text) {
    return pruned(fields(text));
  }

  private static JsonNode pruned(JsonNode node) {
    if (!node.isContainerNode()) {
      return node;
    }
    ObjectNode left = JSON.createObjectNode();
    node.forEachEntry((name, value) -> left.set("." + name, pruned(value)));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      left.set("[" + i + "]", pruned(node.get(i)));
    }
    left.removeNulls();
    return left.isEmpty() ? JSON.nullNode() : left;
  }

  /** What it holds of the values of these columns. */
  public static ObjectNode of(Collection<String> columns, @Nullable String text) {
    ObjectNode fields = fields(text);
    fields
        .properties()
        .removeIf(field -> columns.stream().noneMatch(field.getKey()::equalsIgnoreCase));
    return fields;
  }
}
