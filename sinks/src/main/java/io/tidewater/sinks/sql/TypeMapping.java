package io.tidewater.sinks.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Chooses SQL's type for a column of a table, and a table's type for a column of a query. */
final class TypeMapping {
  static final int MICROS = 6;
  static final int NANOS = 9;

  private int lastId;

  private TypeMapping() {}

  static RowType toSql(Schema columns) {
    return (RowType) toSql(columns.asStruct(), "").copy(true);
  }

  /** The path names the column in an error. */
  static LogicalType toSql(Type type, String path) {
    return switch (type.typeId()) {
      case UUID, VARIANT -> VarCharType.STRING_TYPE;
      case TIME -> new TimestampType(MICROS);
      case STRUCT ->
          new RowType(
              type.asStructType().fields().stream()
                  .map(field -> new RowType.RowField(field.name(), toSql(field, path)))
                  .toList());
      case LIST -> new ArrayType(toSql(type.asListType().fields().get(0), path));
      case MAP ->
          new MapType(
              toSql(type.asMapType().fields().get(0), path),
              toSql(type.asMapType().fields().get(1), path));
      case UNKNOWN, GEOMETRY, GEOGRAPHY ->
          throw new IllegalArgumentException(
              "Column %s has type %s, which Flink SQL lacks.".formatted(path, type));
      default -> FlinkSchemaUtil.convert(type);
    };
  }

  static Schema fromSql(RowType type, Map<String, Type> passedOn) {
    Type columns = new TypeMapping().struct(type, passedOn::get, "");
    return TypeUtil.assignIncreasingFreshIds(new Schema(columns.asStructType().fields()));
  }

  static String join(String path, String name) {
    return path.isEmpty() ? name : path + "." + name;
  }

  /** The key and the value of a map, or the element and the count of a multiset. */
  static List<LogicalType> entryOf(LogicalType type) {
    return type instanceof MultisetType bag
        ? List.of(bag.getElementType(), new IntType())
        : type.getChildren();
  }

  private static LogicalType toSql(NestedField field, String path) {
    // Flink's planner makes the fields of a row that may be null nullable, and then trips over it.
    return toSql(field.type(), join(path, field.name()))
        .copy(field.isOptional() || !path.isEmpty());
  }

  /** The origin is the type that the value had in a table, if that is known. */
  private Type stored(LogicalType type, @Nullable Type origin, String path) {
    if (origin != null
        && !origin.isNestedType()
        && toSql(origin, path).copy(true).equals(type.copy(true))) {
      return origin;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Types.BooleanType.get();
      case TINYINT, SMALLINT, INTEGER -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL ->
          Types.DecimalType.of(
              LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
      case CHAR, VARCHAR -> Types.StringType.get();
      case BINARY ->
          LogicalTypeChecks.getLength(type) == 0
              ? Types.BinaryType.get()
              : Types.FixedType.ofLength(LogicalTypeChecks.getLength(type));
      case VARBINARY -> Types.BinaryType.get();
      case DATE -> Types.DateType.get();
      case TIME_WITHOUT_TIME_ZONE -> Types.TimeType.get();
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          hasNanos(type)
              ? Types.TimestampNanoType.withoutZone()
              : Types.TimestampType.withoutZone();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          hasNanos(type) ? Types.TimestampNanoType.withZone() : Types.TimestampType.withZone();
      case VARIANT -> Types.VariantType.get();
      case ROW -> struct((RowType) type, name -> partOf(origin, name), path);
      case ARRAY ->
          Types.ListType.ofOptional(
              nextId(), part(type.getChildren().get(0), origin, "element", path));
      case MAP, MULTISET ->
          Types.MapType.ofOptional(
              nextId(),
              nextId(),
              part(entryOf(type).get(0), origin, "key", path),
              part(entryOf(type).get(1), origin, "value", path));
      case INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME ->
          throw unstorable(type, path, "Make it a number, as with TIMESTAMPDIFF(SECOND, a, b).");
      case NULL -> throw unstorable(type, path, "Give it a type, as in CAST(NULL AS STRING).");
      default -> throw unstorable(type, path, "Cast it to another type.");
    };
  }

  private Type struct(RowType type, Function<String, @Nullable Type> origins, String path) {
    if (type.getFieldCount() == 0) {
      throw unstorable(type, path, "Give it a field.");
    }
    List<NestedField> fields = new ArrayList<>();
    for (RowType.RowField field : type.getFields()) {
      String name = field.getName();
      fields.add(
          NestedField.optional(
              nextId(), name, stored(field.getType(), origins.apply(name), join(path, name))));
    }
    return Types.StructType.of(fields);
  }

  private Type part(LogicalType type, @Nullable Type ofWhole, String name, String path) {
    return stored(type, partOf(ofWhole, name), join(path, name));
  }

  private static @Nullable Type partOf(@Nullable Type origin, String name) {
    return origin != null && origin.isNestedType() ? origin.asNestedType().fieldType(name) : null;
  }

  private static boolean hasNanos(LogicalType timestamp) {
    return LogicalTypeChecks.getPrecision(timestamp) > MICROS;
  }

  private static IllegalArgumentException unstorable(LogicalType type, String path, String remedy) {
    return new IllegalArgumentException(
        "Column %s has type %s, which an Iceberg table cannot store. %s"
            .formatted(path, type.copy(true).asSummaryString(), remedy));
  }

  private int nextId() {
    return ++lastId;
  }
}
