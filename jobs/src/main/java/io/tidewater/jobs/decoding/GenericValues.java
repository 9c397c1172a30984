package io.tidewater.jobs.decoding;

import io.tidewater.sinks.variant.VariantValues;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Turns a decoded row into the values that Iceberg's generic reader would give for it. */
public final class GenericValues {
  private GenericValues() {}

  /** The row, which has the fields of that type. */
  public static GenericRecord of(Types.StructType type, RowData row) {
    GenericRecord record = GenericRecord.create(type);
    for (int position = 0; position < type.fields().size(); position++) {
      Type field = type.fields().get(position).type();
      Object value = RowData.createFieldGetter(storedAs(field), position).getFieldOrNull(row);
      record.set(position, of(field, value));
    }
    return record;
  }

  private static @Nullable Object of(Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case STRUCT -> of(type.asStructType(), (RowData) value);
      case LIST -> elements(type.asListType().elementType(), (ArrayData) value);
      case MAP -> entries(type.asMapType(), (MapData) value);
      case STRING -> value.toString();
      case DECIMAL -> ((DecimalData) value).toBigDecimal();
      case DATE -> DateTimeUtil.dateFromDays((Integer) value);
      case TIME -> DateTimeUtil.timeFromMicros((Long) value);
      case TIMESTAMP -> timestamp(value, ((Types.TimestampType) type).shouldAdjustToUTC());
      case TIMESTAMP_NANO -> timestamp(value, ((Types.TimestampNanoType) type).shouldAdjustToUTC());
      case VARIANT -> VariantValues.toIceberg((BinaryVariant) value);
      case UUID -> UUIDUtil.convert((byte[]) value);
      default -> value;
    };
  }

  private static LogicalType storedAs(Type type) {
    return FlinkSchemaUtil.convert(type.typeId() == Type.TypeID.TIME ? Types.LongType.get() : type);
  }

  private static Object timestamp(Object value, boolean zoned) {
    TimestampData time = (TimestampData) value;
    return zoned ? time.toInstant().atOffset(ZoneOffset.UTC) : time.toLocalDateTime();
  }

  private static List<@Nullable Object> elements(Type type, ArrayData array) {
    List<@Nullable Object> values = new ArrayList<>();
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(storedAs(type));
    for (int i = 0; i < array.size(); i++) {
      values.add(of(type, getter.getElementOrNull(array, i)));
    }
    return values;
  }

  private static Map<@Nullable Object, @Nullable Object> entries(Types.MapType type, MapData map) {
    List<@Nullable Object> keys = elements(type.keyType(), map.keyArray());
    List<@Nullable Object> values = elements(type.valueType(), map.valueArray());
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(keys.get(i), values.get(i));
    }
    return entries;
  }
}
