package io.tidewater.cli.scan;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.sinks.variant.VariantValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/** Turns the values of Iceberg's generic reader into those of a decoded row. */
final class RowValues {
  private RowValues() {}

  static @Nullable Object of(@Nullable Object value, ColumnType type) {
    if (value == null) {
      return null;
    } else if (type instanceof ColumnType.Struct struct) {
      return GenericRowData.of(
          struct.fields().stream()
              .map(field -> of(((Record) value).getField(field.name()), field.type()))
              .toArray());
    } else if (type instanceof ColumnType.ListOf list) {
      return new GenericArrayData(
          ((List<?>) value).stream().map(element -> of(element, list.element())).toArray());
    } else if (type instanceof ColumnType.MapOf map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) value)
          .forEach((key, each) -> entries.put(of(key, map.key()), of(each, map.value())));
      return new GenericMapData(entries);
    } else if (type instanceof ColumnType.Decimal decimal) {
      return DecimalData.fromBigDecimal((BigDecimal) value, decimal.precision(), decimal.scale());
    }
    return type instanceof ColumnType.Simple simple ? ofSimple(value, simple) : value;
  }

  private static Object ofSimple(Object value, ColumnType.Simple type) {
    return switch (type) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE -> value;
      case STRING -> StringData.fromString(value.toString());
      case DATE -> DateTimeUtil.daysFromDate((LocalDate) value);
      case TIME -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP, TIMESTAMP_NS -> TimestampData.fromLocalDateTime((LocalDateTime) value);
      case TIMESTAMPTZ, TIMESTAMPTZ_NS ->
          TimestampData.fromInstant(((OffsetDateTime) value).toInstant());
      case UUID -> value instanceof UUID uuid ? UUIDUtil.convert(uuid) : value;
      case VARIANT -> VariantValues.toFlink((Variant) value);
      case BINARY -> ByteBuffers.toByteArray((ByteBuffer) value);
    };
  }
}
