package io.tidewater.operators.format.internal.select;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The top-level fields of a Kafka key that is an object.
 *
 * @param names in the key's order, without {@value #SOURCE_TOPIC}
 * @param sourceTopic the topic that Debezium's router took the record from, if the key says so
 */
public record KeyFields(List<String> names, @Nullable String sourceTopic) {
  /** The field by which Debezium keeps apart the keys of tables that share a topic. */
  public static final String SOURCE_TOPIC = "__dbz__physicalTableIdentifier";

  /** Null if the key is no object. */
  public static @Nullable KeyFields of(Payload key, PayloadParser parser) throws BadValueException {
    return parser
        .read(
            key,
            cursor -> {
              if (!cursor.isAt(JsonToken.START_OBJECT)) {
                cursor.skipChildren();
                return Optional.<KeyFields>empty();
              }
              List<String> names = new ArrayList<>();
              String sourceTopic = null;
              for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
                JsonToken token = cursor.next();
                if (!name.equals(SOURCE_TOPIC)) {
                  names.add(name);
                } else if (token == JsonToken.VALUE_STRING) {
                  sourceTopic = cursor.text();
                }
                cursor.skipChildren();
              }
              return Optional.of(new KeyFields(names, sourceTopic));
            })
        .orElse(null);
  }

  /** Whether each of these columns has its field here. */
  public boolean hasAll(List<Column> columns) {
    return columns.stream()
        .allMatch(column -> names.stream().anyMatch(name -> gives(name, column)));
  }

  /** The fields that give none of these columns. */
  public List<String> beyond(List<Column> columns) {
    return names.stream()
        .filter(name -> columns.stream().noneMatch(column -> gives(name, column)))
        .toList();
  }

  private static boolean gives(String field, Column column) {
    return RecordPart.within(column.from()).isEmpty()
        || field.equalsIgnoreCase(column.namesake().get(0))
        || field.equalsIgnoreCase(column.name());
  }
}
