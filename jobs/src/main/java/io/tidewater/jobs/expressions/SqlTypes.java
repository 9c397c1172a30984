package io.tidewater.jobs.expressions;

import io.tidewater.jobs.json.JsonValues;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.sinks.variant.VariantValues;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.util.List;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * How expressions see columns. A UUID is its text, and a variant its JSON. A time of day is a
 * timestamp on 1970-01-01, because Flink's own times have only milliseconds.
 */
final class SqlTypes {
  private SqlTypes() {}

  static LogicalType of(ColumnType type) {
    return stored(seen(type));
  }

  /** From a row's value to an expression's input; null if they are the same. */
  static @Nullable ValueConversion toInput(ColumnType type) {
    return seen(type).equals(type)
        ? null
        : NestedConversions.of(stored(type), type, SqlTypes::toScalarInput);
  }

  static String name(ColumnType type) {
    return IcebergTypes.name(IcebergTypes.of(type));
  }

  private static ValueConversion toScalarInput(LogicalType stored, ColumnType type) {
    if (type == Simple.UUID) {
      return bytes -> StringData.fromString(UUIDUtil.convert((byte[]) bytes).toString());
    } else if (type == Simple.VARIANT) {
      return variant ->
          StringData.fromString(
              JsonValues.text(
                  Types.VariantType.get(), VariantValues.toIceberg((BinaryVariant) variant)));
    } else if (type == Simple.TIME) {
      return micros ->
          TimestampData.fromEpochMillis((Long) micros / 1000, (int) ((Long) micros % 1000) * 1000);
    }
    return value -> value;
  }

  private static LogicalType stored(ColumnType type) {
    return FlinkTypes.rowType(List.of(Column.of("value", type))).getTypeAt(0);
  }

  private static ColumnType seen(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(
          struct.fields().stream()
              .map(field -> new ColumnType.Field(field.name(), seen(field.type())))
              .toList());
    } else if (type instanceof ColumnType.ListOf list) {
      return new ColumnType.ListOf(seen(list.element()));
    } else if (type instanceof ColumnType.MapOf map) {
      return new ColumnType.MapOf(seen(map.key()), seen(map.value()));
    }
    return type == Simple.UUID || type == Simple.VARIANT
        ? Simple.STRING
        : type == Simple.TIME ? Simple.TIMESTAMP : type;
  }
}
