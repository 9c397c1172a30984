package io.tidewater.sinks.internal.schema;

import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonParser;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonToken;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * Takes {@code _extra} apart. It is a JSON object, and a field of a column's name holds what that
 * column could not, so the two together are the column's value.
 */
public final class ExtraFields {
  private static final String COLUMN = "_extra";

  private ExtraFields() {}

  /** Null if the schema has no such column. */
  public static @Nullable NestedField columnIn(Schema schema) {
    NestedField field = schema.asStruct().field(COLUMN);
    return field != null && is(field) ? field : null;
  }

  /** Whether this is the column, by its name and type. */
  public static boolean is(NestedField field) {
    return field.name().equals(COLUMN) && field.type().equals(Types.StringType.get());
  }

  /** The exact text of each field, with its name. Empty for anything but a JSON object. */
  public static Map<String, String> of(@Nullable String extra) {
    Map<String, String> fields = new LinkedHashMap<>();
    if (extra == null) {
      return fields;
    }
    try (JsonParser parser = JsonUtil.factory().createParser(extra)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return fields;
      }
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.nextToken();
        parser.skipChildren();
        parser.finishToken();
        fields.put(name, extra.substring(start, (int) parser.currentLocation().getCharOffset()));
      }
    } catch (IOException notJson) {
      // Another engine wrote it.
      fields.clear();
    }
    return fields;
  }

  /** Only the fields of these columns, in any letter case. */
  public static Map<String, String> of(@Nullable String extra, Collection<String> columns) {
    Map<String, String> fields = new TreeMap<>(of(extra));
    fields.keySet().removeIf(name -> columns.stream().noneMatch(name::equalsIgnoreCase));
    return fields;
  }
}
