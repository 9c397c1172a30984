package io.tidewater.operators.format.internal.proto;

import com.squareup.wire.schema.internal.parser.OptionElement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the option {@code confluent.field_meta}, in which Kafka Connect notes a field's type. */
final class FieldMeta {
  private FieldMeta() {}

  static Map<String, String> parametersIn(List<OptionElement> options) {
    Map<String, String> parameters = new HashMap<>();
    for (OptionElement option : options) {
      if (option.getName().endsWith("confluent.field_meta")) {
        collect(option.getValue(), parameters);
      }
    }
    return parameters;
  }

  /** The pairs may be written as a list, one by one, or under {@code .params}. */
  private static void collect(@Nullable Object value, Map<String, String> parameters) {
    if (value instanceof OptionElement part) {
      collect(part.getValue(), parameters);
    } else if (value instanceof List<?> items) {
      items.forEach(item -> collect(item, parameters));
    } else if (value instanceof Map<?, ?> map) {
      if (map.get("key") instanceof String key && map.get("value") instanceof String text) {
        parameters.put(key, text);
      }
      collect(map.get("params"), parameters);
    }
  }
}
