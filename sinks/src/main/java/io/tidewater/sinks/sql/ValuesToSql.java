package io.tidewater.sinks.sql;

import io.tidewater.sinks.internal.schema.NestedValues;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.variant.VariantJson;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Turns the values of a table's rows into those of an SQL type. Fields are matched by name. */
final class ValuesToSql {
  /** For a value that is already right, even as part of a binary row. */
  static final UnaryOperator<Object> SAME = value -> value;

  private static final int NANOS_IN_MILLI = 1_000_000;

  private ValuesToSql() {}

  /** Throws an {@link IllegalArgumentException} if the type does not fit the columns. */
  static UnaryOperator<Object> of(Schema columns, RowType type) {
    return struct(columns.asStruct(), RowTypes.rowType(columns), type, "");
  }

  /** The conversion from a stored type, which the source's rows hold in the type {@code held}. */
  private static UnaryOperator<Object> value(
      Type stored, LogicalType held, LogicalType sql, String path) {
    UnaryOperator<Object> conversion =
        switch (stored.typeId()) {
          case STRUCT ->
              sql instanceof RowType row
                  ? struct(stored.asStructType(), (RowType) held, row, path)
                  : null;
          case LIST -> sql instanceof ArrayType ? collection(stored, held, sql, path) : null;
          case MAP ->
              sql.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)
                  ? collection(stored, held, sql, path)
                  : null;
          case UUID ->
              isText(sql)
                  ? value -> StringData.fromString(UUIDUtil.convert((byte[]) value).toString())
                  : plain(held, sql);
          case VARIANT ->
              isText(sql)
                  ? value -> StringData.fromString(VariantJson.text((BinaryVariant) value))
                  : plain(held, sql);
          case TIME -> time(sql);
          default -> plain(held, sql);
        };
    if (conversion == null) {
      throw new IllegalArgumentException(
          "Column %s is declared as %s, but the table has it as %s. Declare it as %s."
              .formatted(
                  path,
                  sql.copy(true).asSummaryString(),
                  stored,
                  TypeMapping.toSql(stored, path).asSummaryString()));
    }
    return conversion;
  }

  private static @Nullable UnaryOperator<Object> plain(LogicalType held, LogicalType sql) {
    if (held.copy(true).equals(sql.copy(true))) {
      return SAME;
    }
    return switch (sql.getTypeRoot()) {
      case BIGINT ->
          held.is(LogicalTypeRoot.INTEGER) ? value -> ((Integer) value).longValue() : null;
      case DOUBLE -> held.is(LogicalTypeRoot.FLOAT) ? value -> ((Float) value).doubleValue() : null;
      case DECIMAL ->
          held instanceof DecimalType from ? ValuesFromSql.decimal(from, (DecimalType) sql) : null;
      case VARBINARY ->
          held.is(LogicalTypeFamily.BINARY_STRING)
                  && LogicalTypeChecks.getLength(held) <= LogicalTypeChecks.getLength(sql)
              ? SAME
              : null;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          held.is(sql.getTypeRoot()) ? cutTo(LogicalTypeChecks.getPrecision(sql)) : null;
      default -> null;
    };
  }

  /** Drops a timestamp's digits past this many, as a cast does. */
  static UnaryOperator<Object> cutTo(int precision) {
    long unit = BigInteger.TEN.pow(TypeMapping.NANOS - precision).longValue();
    return value -> {
      TimestampData time = (TimestampData) value;
      long millis = time.getMillisecond();
      int nanos = time.getNanoOfMillisecond();
      return unit >= NANOS_IN_MILLI
          ? TimestampData.fromEpochMillis(millis - Math.floorMod(millis, unit / NANOS_IN_MILLI))
          : TimestampData.fromEpochMillis(millis, (int) (nanos - nanos % unit));
    };
  }

  private static @Nullable UnaryOperator<Object> time(LogicalType sql) {
    if (sql.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return micros -> (int) ((Long) micros / 1000);
    }
    if (!sql.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)) {
      return null;
    }
    UnaryOperator<Object> cut = cutTo(LogicalTypeChecks.getPrecision(sql));
    return micros ->
        cut.apply(
            TimestampData.fromEpochMillis(
                (Long) micros / 1000, (int) ((Long) micros % 1000) * 1000));
  }

  private static UnaryOperator<Object> struct(
      Types.StructType stored, RowType held, RowType sql, String path) {
    boolean isSame = held.getFieldNames().equals(sql.getFieldNames());
    List<RowData.FieldGetter> fields = new ArrayList<>();
    for (RowType.RowField wanted : sql.getFields()) {
      String name = TypeMapping.join(path, wanted.getName());
      int at = held.getFieldIndex(wanted.getName());
      if (at < 0) {
        throw new IllegalArgumentException("The table has no column " + name + ".");
      }
      NestedField field = stored.fields().get(at);
      UnaryOperator<Object> conversion =
          value(field.type(), held.getTypeAt(at), wanted.getType(), name);
      RowData.FieldGetter getter = NestedValues.field(held, at, conversion);
      boolean isChecked = field.isOptional() && !wanted.getType().isNullable();
      fields.add(isChecked ? row -> present(getter.getFieldOrNull(row), name) : getter);
      isSame &= conversion == SAME && !isChecked;
    }
    return isSame ? SAME : NestedValues.row(fields);
  }

  private static UnaryOperator<Object> collection(
      Type stored, LogicalType held, LogicalType sql, String path) {
    boolean isSame = true;
    List<ArrayData.ElementGetter> parts = new ArrayList<>();
    for (NestedField part : stored.asNestedType().fields()) {
      String name = TypeMapping.join(path, part.name());
      LogicalType from = held.getChildren().get(parts.size());
      LogicalType to = TypeMapping.entryOf(sql).get(parts.size());
      UnaryOperator<Object> conversion = value(part.type(), from, to, name);
      ArrayData.ElementGetter getter = NestedValues.element(from, conversion);
      boolean isChecked = part.isOptional() && !to.isNullable();
      parts.add(
          isChecked ? (array, at) -> present(getter.getElementOrNull(array, at), name) : getter);
      isSame &= conversion == SAME && !isChecked;
    }
    if (isSame) {
      return SAME;
    }
    return stored.isListType()
        ? NestedValues.array(parts.get(0))
        : NestedValues.map(parts.get(0), parts.get(1), LinkedHashMap::new);
  }

  private static boolean isText(LogicalType sql) {
    return sql.copy(true).equals(VarCharType.STRING_TYPE);
  }

  private static Object present(@Nullable Object value, String path) {
    if (value == null) {
      throw new SuppressRestartsException(
          new IllegalArgumentException(
              "Column %s is declared NOT NULL or as part of the PRIMARY KEY, but the table has a null in it."
                  .formatted(path)));
    }
    return value;
  }
}
