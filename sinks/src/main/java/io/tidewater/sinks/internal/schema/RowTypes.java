package io.tidewater.sinks.internal.schema;

import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The Flink rows that stand for a table's rows. */
public final class RowTypes {

  private RowTypes() {}

  /**
   * The type of the rows that the sink takes for these columns. It is Iceberg's own mapping, but
   * every column may be null, as in a delete, and a {@code time} is a {@code BIGINT} of
   * microseconds, because Flink's {@code TIME} holds only milliseconds.
   */
  public static RowType rowType(Schema columns) {
    return FlinkSchemaUtil.convert(
        new Schema(
            withTimeAsLong(columns).columns().stream().map(NestedField::asOptional).toList()));
  }

  /** The same columns, with each {@code time} replaced by the {@code long} that stores it. */
  public static Schema withTimeAsLong(Schema columns) {
    return new Schema(withTimeAsLong(columns.asStruct()).asStructType().fields());
  }

  private static Type withTimeAsLong(Type type) {
    return switch (type.typeId()) {
      case TIME -> Types.LongType.get();
      case STRUCT ->
          Types.StructType.of(
              type.asStructType().fields().stream()
                  .map(each -> field(each, each.name(), withTimeAsLong(each.type())))
                  .toList());
      case LIST -> listLike(type.asListType(), withTimeAsLong(type.asListType().elementType()));
      case MAP -> {
        Types.MapType map = type.asMapType();
        yield mapLike(map, withTimeAsLong(map.keyType()), withTimeAsLong(map.valueType()));
      }
      default -> type;
    };
  }

  /** The same field under another name and type. It has no default, which may not fit that type. */
  public static NestedField field(NestedField field, String name, Type type) {
    return NestedField.builder()
        .withId(field.fieldId())
        .isOptional(field.isOptional())
        .withName(name)
        .ofType(type)
        .build();
  }

  /** The field with the defaults of a table's, if that has its type. */
  public static NestedField withDefaultsOf(NestedField stored, NestedField field) {
    return stored.type().equals(field.type())
        ? NestedField.from(field)
            .withInitialDefault(stored.initialDefaultLiteral())
            .withWriteDefault(stored.writeDefaultLiteral())
            .build()
        : field;
  }

  public static Type listLike(Types.ListType list, Type element) {
    return list.isElementOptional()
        ? Types.ListType.ofOptional(list.elementId(), element)
        : Types.ListType.ofRequired(list.elementId(), element);
  }

  public static Type mapLike(Types.MapType map, Type key, Type value) {
    return map.isValueOptional()
        ? Types.MapType.ofOptional(map.keyId(), map.valueId(), key, value)
        : Types.MapType.ofRequired(map.keyId(), map.valueId(), key, value);
  }
}
