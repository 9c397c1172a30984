package io.tidewater.sinks.sql;

import io.tidewater.sinks.internal.schema.NestedValues;
import io.tidewater.sinks.variant.VariantJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values of a query into those that the sink takes for a table's columns. Fields are
 * matched by name, and no value is rounded. What is nested is unpacked, since its bytes depend on
 * the precision of what it holds.
 */
final class ValuesFromSql {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final long MILLIS_IN_DAY = Duration.ofDays(1).toMillis();
  private static final UnaryOperator<Object> SAME = UnaryOperator.identity();

  private ValuesFromSql() {}

  /** Throws an {@link IllegalArgumentException} if the columns cannot hold the type. */
  static UnaryOperator<Object> of(RowType type, Schema columns) {
    return struct(type, columns.asStruct(), "");
  }

  /** Null if that could lose digits. */
  static @Nullable UnaryOperator<Object> decimal(DecimalType from, DecimalType to) {
    if (to.getScale() < from.getScale()
        || to.getPrecision() - to.getScale() < from.getPrecision() - from.getScale()) {
      return null;
    }
    return value -> {
      DecimalData number = (DecimalData) value;
      return number.precision() == to.getPrecision() && number.scale() == to.getScale()
          ? number
          : Objects.requireNonNull(
              DecimalData.fromBigDecimal(number.toBigDecimal(), to.getPrecision(), to.getScale()));
    };
  }

  private static UnaryOperator<Object> value(LogicalType sql, Type stored, String path) {
    boolean isText = sql.is(LogicalTypeFamily.CHARACTER_STRING);
    boolean isBytes = sql.is(LogicalTypeFamily.BINARY_STRING);
    boolean isWhole = sql.is(LogicalTypeFamily.INTEGER_NUMERIC);
    UnaryOperator<Object> conversion =
        switch (stored.typeId()) {
          case BOOLEAN -> sql.is(LogicalTypeRoot.BOOLEAN) ? SAME : null;
          case INTEGER ->
              isWhole && !sql.is(LogicalTypeRoot.BIGINT)
                  ? value -> ((Number) value).intValue()
                  : null;
          case LONG -> isWhole ? value -> ((Number) value).longValue() : null;
          case FLOAT -> sql.is(LogicalTypeRoot.FLOAT) ? SAME : null;
          case DOUBLE ->
              sql.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
                  ? value -> ((Number) value).doubleValue()
                  : null;
          case DECIMAL ->
              sql instanceof DecimalType from
                  ? decimal(from, (DecimalType) TypeMapping.toSql(stored, path))
                  : null;
          case STRING -> isText ? SAME : null;
          case BINARY -> isBytes ? SAME : null;
          case FIXED -> isBytes ? ofLength(((Types.FixedType) stored).length(), path) : null;
          case UUID ->
              isText ? value -> uuid(value.toString(), path) : isBytes ? ofLength(16, path) : null;
          case VARIANT ->
              isText
                  ? value -> variant(value.toString(), path)
                  : sql.is(LogicalTypeRoot.VARIANT) ? SAME : null;
          case DATE -> sql.is(LogicalTypeRoot.DATE) ? SAME : null;
          case TIME -> time(sql, path);
          case TIMESTAMP, TIMESTAMP_NANO -> timestamp(sql, TypeMapping.toSql(stored, path));
          case STRUCT ->
              sql instanceof RowType row ? struct(row, stored.asStructType(), path) : null;
          case LIST ->
              sql.is(LogicalTypeRoot.ARRAY) ? NestedValues.array(part(sql, stored, 0, path)) : null;
          case MAP ->
              sql.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)
                  ? NestedValues.map(
                      part(sql, stored, 0, path), part(sql, stored, 1, path), LinkedHashMap::new)
                  : null;
          default -> null;
        };
    if (conversion == null) {
      throw new IllegalArgumentException(
          "Column %s is declared as %s, which the table's %s cannot hold. Declare it as %s."
              .formatted(
                  path,
                  sql.copy(true).asSummaryString(),
                  stored,
                  TypeMapping.toSql(stored, path).asSummaryString()));
    }
    return conversion;
  }

  private static UnaryOperator<Object> struct(RowType sql, Types.StructType stored, String path) {
    for (String name : sql.getFieldNames()) {
      if (stored.field(name) == null) {
        throw new IllegalArgumentException(
            "The table has no column %s. Add it to the table first."
                .formatted(TypeMapping.join(path, name)));
      }
    }
    List<RowData.FieldGetter> fields = new ArrayList<>();
    for (NestedField field : stored.fields()) {
      String name = TypeMapping.join(path, field.name());
      int at = sql.getFieldIndex(field.name());
      RowData.FieldGetter getter =
          at < 0
              ? row -> null
              : NestedValues.field(sql, at, value(sql.getTypeAt(at), field.type(), name));
      fields.add(field.isRequired() ? row -> present(getter.getFieldOrNull(row), name) : getter);
    }
    return NestedValues.row(fields);
  }

  private static ArrayData.ElementGetter part(LogicalType sql, Type stored, int at, String path) {
    NestedField part = stored.asNestedType().fields().get(at);
    String name = TypeMapping.join(path, part.name());
    LogicalType type = TypeMapping.entryOf(sql).get(at);
    ArrayData.ElementGetter getter = NestedValues.element(type, value(type, part.type(), name));
    return part.isRequired()
        ? (array, i) -> present(getter.getElementOrNull(array, i), name)
        : getter;
  }

  /** A generic row may have more digits than its type, which it would lose in Flink's state. */
  private static @Nullable UnaryOperator<Object> timestamp(LogicalType sql, LogicalType stored) {
    return sql.is(stored.getTypeRoot())
            && LogicalTypeChecks.getPrecision(sql) <= LogicalTypeChecks.getPrecision(stored)
        ? ValuesToSql.cutTo((Math.max(1, LogicalTypeChecks.getPrecision(sql)) + 2) / 3 * 3)
        : null;
  }

  private static @Nullable UnaryOperator<Object> time(LogicalType sql, String path) {
    if (sql.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      // Flink's sum of a time and an interval may leave the day.
      return millis -> 1000 * Math.floorMod((long) (Integer) millis, MILLIS_IN_DAY);
    }
    if (timestamp(sql, new TimestampType(TypeMapping.MICROS)) == null) {
      return null;
    }
    return value -> {
      TimestampData time = (TimestampData) value;
      if (time.getMillisecond() < 0 || time.getMillisecond() >= MILLIS_IN_DAY) {
        throw unfit(path, "it is a time, and the timestamp is not on 1970-01-01");
      }
      return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
    };
  }

  private static UnaryOperator<Object> ofLength(int length, String path) {
    return value -> {
      if (((byte[]) value).length != length) {
        throw unfit(path, "it does not have " + length + " bytes");
      }
      return value;
    };
  }

  private static byte[] uuid(String text, String path) {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw unfit(path, "it is not a UUID");
    }
    return UUIDUtil.convert(UUID.fromString(text));
  }

  private static Object variant(String text, String path) {
    try {
      return VariantJson.parse(text);
    } catch (IllegalArgumentException e) {
      throw unfit(path, String.valueOf(e.getMessage()));
    }
  }

  private static Object present(@Nullable Object value, String path) {
    if (value == null) {
      throw unfit(path, "it is null");
    }
    return value;
  }

  /** It quotes no value, which may be private. */
  private static RuntimeException unfit(String path, String reason) {
    return new SuppressRestartsException(
        new IllegalArgumentException(
            "Column %s cannot store a value of the query: %s. Correct the query, or filter such rows out."
                .formatted(path, reason)));
  }
}
