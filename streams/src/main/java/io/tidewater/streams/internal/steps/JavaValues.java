package io.tidewater.streams.internal.steps;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.FlinkTypes;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.base.VariantSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.Variant;
import org.jspecify.annotations.Nullable;

/** Turns the values of Flink's rows into plain Java values, which share nothing with them. */
final class JavaValues {
  private JavaValues() {}

  static @Nullable Object of(@Nullable Object value, ColumnType type) {
    if (value == null) {
      return null;
    }
    if (type instanceof Simple simple) {
      return ofSimple(value, simple);
    }
    if (type instanceof ColumnType.Struct struct) {
      return ofStruct((RowData) value, struct);
    }
    if (type instanceof ColumnType.ListOf list) {
      return ofArray((ArrayData) value, list.element());
    }
    if (type instanceof ColumnType.MapOf map) {
      return ofMap((MapData) value, map);
    }
    return value instanceof DecimalData decimal ? decimal.toBigDecimal() : ((byte[]) value).clone();
  }

  private static Object ofSimple(Object value, Simple type) {
    return switch (type) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE -> value;
      case STRING -> value.toString();
      case DATE -> LocalDate.ofEpochDay((Integer) value);
      case TIME -> LocalTime.ofNanoOfDay((Long) value * 1000);
      case TIMESTAMP, TIMESTAMP_NS -> ((TimestampData) value).toLocalDateTime();
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> ((TimestampData) value).toInstant();
      case VARIANT -> VariantSerializer.INSTANCE.copy((Variant) value);
      case BINARY -> ((byte[]) value).clone();
      case UUID -> {
        ByteBuffer bytes = ByteBuffer.wrap((byte[]) value);
        yield new UUID(bytes.getLong(), bytes.getLong());
      }
    };
  }

  private static Map<String, @Nullable Object> ofStruct(RowData row, ColumnType.Struct type) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < type.fields().size(); i++) {
      ColumnType.Field field = type.fields().get(i);
      Object value = RowData.createFieldGetter(flinkType(field.type()), i).getFieldOrNull(row);
      fields.put(field.name(), of(value, field.type()));
    }
    return fields;
  }

  private static List<@Nullable Object> ofArray(ArrayData array, ColumnType element) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(flinkType(element));
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      values.add(of(getter.getElementOrNull(array, i), element));
    }
    return values;
  }

  private static Map<Object, @Nullable Object> ofMap(MapData map, ColumnType.MapOf type) {
    List<@Nullable Object> keys = ofArray(map.keyArray(), type.key());
    List<@Nullable Object> values = ofArray(map.valueArray(), type.value());
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(keys.get(i), values.get(i));
    }
    return entries;
  }

  private static LogicalType flinkType(ColumnType type) {
    return FlinkTypes.rowType(List.of(Column.of("value", type))).getTypeAt(0);
  }
}
