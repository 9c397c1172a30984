package io.tidewater.jobs.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.model.ViewDefinition;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/** Writes the values of Iceberg's generic records as JSON. */
public final class JsonValues {
  private static final JsonFactory TEXTS = new JsonFactory();

  private JsonValues() {}

  /** Writes a value of that type, as {@code scan} prints it. */
  public static void write(JsonGenerator json, Type type, @Nullable Object value)
      throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.typeId()) {
      case STRUCT -> writeStruct(json, type.asStructType(), (StructLike) value, field -> true);
      case LIST -> writeList(json, type.asListType(), (List<?>) value);
      case MAP -> writeMap(json, type.asMapType(), (Map<?, ?>) value);
      case VARIANT -> JsonVariants.write(json, (Variant) value);
      case TIMESTAMP_NANO -> JsonScalars.write(json, asTimestamp(type, value));
      default -> JsonScalars.write(json, value);
    }
  }

  /** Writes a table's row without the columns that only its writer needs. */
  public static void writeRow(
      JsonGenerator json, Types.StructType columns, @Nullable StructLike row) throws IOException {
    if (row == null) {
      json.writeNull();
    } else {
      writeStruct(
          json,
          columns,
          row,
          column -> !VersionsColumn.is(column) && !ViewDefinition.hides(columns, column));
    }
  }

  /** Iceberg's reader leaves nanoseconds as a number when they come from the partition. */
  private static Object asTimestamp(Type type, Object value) {
    if (!(value instanceof Long nanos)) {
      return value;
    }
    return ((Types.TimestampNanoType) type).shouldAdjustToUTC()
        ? DateTimeUtil.timestamptzFromNanos(nanos)
        : DateTimeUtil.timestampFromNanos(nanos);
  }

  private static void writeStruct(
      JsonGenerator json,
      Types.StructType type,
      StructLike struct,
      Predicate<Types.NestedField> wanted)
      throws IOException {
    json.writeStartObject();
    List<Types.NestedField> fields = type.fields();
    for (int position = 0; position < fields.size(); position++) {
      if (wanted.test(fields.get(position))) {
        json.writeFieldName(fields.get(position).name());
        write(json, fields.get(position).type(), struct.get(position, Object.class));
      }
    }
    json.writeEndObject();
  }

  private static void writeList(JsonGenerator json, Types.ListType type, List<?> list)
      throws IOException {
    json.writeStartArray();
    for (Object element : list) {
      write(json, type.elementType(), element);
    }
    json.writeEndArray();
  }

  private static void writeMap(JsonGenerator json, Types.MapType type, Map<?, ?> map)
      throws IOException {
    json.writeStartObject();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      json.writeFieldName(keyText(type.keyType(), entry.getKey()));
      write(json, type.valueType(), entry.getValue());
    }
    json.writeEndObject();
  }

  private static String keyText(Type type, Object key) {
    return type.isPrimitiveType() ? JsonScalars.text(key) : text(type, key);
  }

  /** The JSON that {@link #write} would write. */
  public static String text(Type type, Object value) {
    var text = new StringWriter();
    try (JsonGenerator json = TEXTS.createGenerator(text)) {
      write(json, type, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
