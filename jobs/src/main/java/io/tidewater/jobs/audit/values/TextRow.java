package io.tidewater.jobs.audit.values;

import io.tidewater.sinks.variant.CanonicalVariant;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/**
 * A row as one exact text for each field id that is not null. A field inside a list or a map has
 * all its values in one text, each with its place: {@code [0]="a" [1]="b"}.
 */
public record TextRow(Map<Integer, String> texts) {
  /**
   * Takes a row of Iceberg's generic values.
   *
   * @param table tells which of the row's floats are stored as doubles
   */
  public static TextRow of(Schema columns, StructLike row, Schema table) {
    Flattening flat = new Flattening(table);
    flat.addFields(columns.asStruct(), row, "");
    return flat.toCells();
  }

  /** A timestamp without a zone counts as UTC. */
  public static Instant instant(String text) {
    return text.endsWith("Z")
        ? Instant.parse(text)
        : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
  }

  public @Nullable String get(NestedField column) {
    return texts.get(column.fieldId());
  }

  /** The values of some columns by name, for people. */
  public Map<String, @Nullable String> named(List<NestedField> columns) {
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    columns.forEach(column -> named.put(column.name(), get(column)));
    return named;
  }

  private static final class Flattening {
    private final Schema table;
    private final Map<Integer, StringBuilder> texts = new HashMap<>();

    Flattening(Schema table) {
      this.table = table;
    }

    TextRow toCells() {
      Map<Integer, String> done = new HashMap<>();
      texts.forEach((id, text) -> done.put(id, text.toString()));
      return new TextRow(done);
    }

    void addFields(Types.StructType type, StructLike struct, String place) {
      List<NestedField> fields = type.fields();
      for (int i = 0; i < fields.size(); i++) {
        add(fields.get(i), struct.get(i, Object.class), place);
      }
    }

    private void add(NestedField field, @Nullable Object value, String place) {
      if (value == null) {
        return;
      }
      Type type = field.type();
      if (type.isStructType()) {
        put(field, place, "a struct");
        addFields(type.asStructType(), (StructLike) value, place);
      } else if (value instanceof List<?> list) {
        put(field, place, "a list of " + list.size());
        for (int i = 0; i < list.size(); i++) {
          add(type.asListType().fields().get(0), list.get(i), place + "[" + i + "]");
        }
      } else if (value instanceof Map<?, ?> map) {
        put(field, place, "a map of " + map.size());
        addEntries(type.asMapType().fields(), map, place);
      } else {
        put(field, place, text(field, value));
      }
    }

    /** The order of a map's entries means nothing. */
    private void addEntries(List<NestedField> parts, Map<?, ?> map, String place) {
      Map<String, Map.Entry<?, ?>> sorted = new TreeMap<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        Flattening key = new Flattening(table);
        key.add(parts.get(0), entry.getKey(), "");
        sorted.put(String.join(" ", new TreeMap<>(key.toCells().texts).values()), entry);
      }
      sorted.forEach(
          (key, entry) -> {
            String inner = place + "[" + quoted(key) + "]";
            add(parts.get(0), entry.getKey(), inner);
            add(parts.get(1), entry.getValue(), inner);
          });
    }

    private void put(NestedField field, String place, String text) {
      StringBuilder all = texts.computeIfAbsent(field.fieldId(), id -> new StringBuilder());
      all.append(all.isEmpty() ? "" : " ")
          .append(place.isEmpty() ? text : place + "=" + quoted(text));
    }

    private String text(NestedField field, Object value) {
      if (value instanceof Float number
          && Types.DoubleType.get().equals(table.findType(field.fieldId()))) {
        return Double.toString(number.doubleValue());
      }
      // Iceberg's reader leaves nanoseconds as a number when they come from the partition.
      if (value instanceof Long nanos && field.type() instanceof Types.TimestampNanoType type) {
        return text(
            field,
            type.shouldAdjustToUTC()
                ? DateTimeUtil.timestamptzFromNanos(nanos)
                : DateTimeUtil.timestampFromNanos(nanos));
      }
      if (value instanceof Variant variant) {
        return CanonicalVariant.text(variant);
      }
      if (value instanceof OffsetDateTime time) {
        return time.toInstant().toString();
      }
      if (value instanceof ByteBuffer buffer) {
        return text(field, ByteBuffers.toByteArray(buffer));
      }
      if (value instanceof byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
      }
      return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }

    private static String quoted(String text) {
      return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
  }
}
