package io.tidewater.streams.internal.table;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The Iceberg types of columns. */
public final class IcebergTypes {

  private IcebergTypes() {}

  /** The type, with every nested field optional and numbered by {@code nextId}. */
  public static Type of(ColumnType type, IntSupplier nextId) {
    if (type instanceof ColumnType.Struct struct) {
      List<NestedField> fields = new ArrayList<>();
      for (ColumnType.Field field : struct.fields()) {
        fields.add(NestedField.optional(nextId.getAsInt(), field.name(), of(field.type(), nextId)));
      }
      return Types.StructType.of(fields);
    }
    if (type instanceof ColumnType.ListOf list) {
      return Types.ListType.ofOptional(nextId.getAsInt(), of(list.element(), nextId));
    }
    if (type instanceof ColumnType.MapOf map) {
      return Types.MapType.ofOptional(
          nextId.getAsInt(), nextId.getAsInt(), of(map.key(), nextId), of(map.value(), nextId));
    }
    if (type instanceof ColumnType.Decimal decimal) {
      return Types.DecimalType.of(decimal.precision(), decimal.scale());
    }
    if (type instanceof ColumnType.Fixed fixed) {
      return Types.FixedType.ofLength(fixed.length());
    }
    return Types.fromTypeName(((Simple) type).name().toLowerCase(Locale.ROOT));
  }

  public static Type of(ColumnType type) {
    return of(type, new AtomicInteger()::incrementAndGet);
  }

  /** A short name for messages, which leaves out what a nested type holds. */
  public static String name(Type type) {
    return type.isNestedType() ? type.typeId().name().toLowerCase(Locale.ROOT) : type.toString();
  }

  /** The schema of a new table with these columns. */
  public static Schema schema(List<Column> columns, Set<String> required, Set<String> identifiers) {
    AtomicInteger lastNestedId = new AtomicInteger(columns.size());
    List<NestedField> fields = new ArrayList<>();
    for (Column column : columns) {
      int id = fields.size() + 1;
      Type type = of(column.type(), lastNestedId::incrementAndGet);
      fields.add(
          required.contains(column.name())
              ? NestedField.required(id, column.name(), type)
              : NestedField.optional(id, column.name(), type));
    }
    return new Schema(
        fields,
        fields.stream()
            .filter(field -> identifiers.contains(field.name()))
            .map(NestedField::fieldId)
            .collect(Collectors.toSet()));
  }
}
