package io.tidewater.jobs.table.columns;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A table's columns in the decoder's terms. */
public final class StoredTypes {
  private StoredTypes() {}

  /** Those that records fill, without any whose type no decoder reads. */
  static ColumnType.Struct userColumns(Schema known, RowShape shape) {
    Set<String> own =
        shape.withColumns(List.of()).rowColumns().stream()
            .map(Column::name)
            .collect(Collectors.toSet());
    return struct(
        VersionsColumn.without(known).columns().stream()
            .filter(
                column ->
                    !own.contains(column.name())
                        && !column.name().equals(SystemColumns.EXTRA.name()))
            .toList());
  }

  /** A table's columns, without any whose type no decoder reads. */
  public static ColumnType.Struct readable(Schema table) {
    return struct(VersionsColumn.without(table).columns());
  }

  /** The type, with each part as wide as the table has it. */
  static ColumnType widened(ColumnType type, Type stored) {
    if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(
          struct.fields().stream()
              .map(
                  field ->
                      new ColumnType.Field(
                          field.name(),
                          widened(field.type(), stored.asStructType().fieldType(field.name()))))
              .toList());
    }
    if (type instanceof ColumnType.ListOf list) {
      return new ColumnType.ListOf(widened(list.element(), stored.asListType().elementType()));
    }
    if (type instanceof ColumnType.MapOf map) {
      return new ColumnType.MapOf(
          widened(map.key(), stored.asMapType().keyType()),
          widened(map.value(), stored.asMapType().valueType()));
    }
    return Objects.requireNonNull(of(stored));
  }

  private static ColumnType.Struct struct(List<NestedField> fields) {
    List<ColumnType.Field> readable = new ArrayList<>();
    for (NestedField field : fields) {
      ColumnType type = of(field.type());
      if (type != null) {
        readable.add(new ColumnType.Field(field.name(), type));
      }
    }
    return new ColumnType.Struct(readable);
  }

  static @Nullable ColumnType of(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> {
        ColumnType.Struct struct = struct(type.asStructType().fields());
        yield struct.fields().isEmpty() ? null : struct;
      }
      case LIST -> {
        ColumnType element = of(type.asListType().elementType());
        yield element == null ? null : new ColumnType.ListOf(element);
      }
      case MAP -> {
        ColumnType key = of(type.asMapType().keyType());
        ColumnType value = of(type.asMapType().valueType());
        yield key == null || value == null || key.isNested()
            ? null
            : new ColumnType.MapOf(key, value);
      }
      case DECIMAL ->
          new ColumnType.Decimal(
              ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
      case FIXED -> new ColumnType.Fixed(((Types.FixedType) type).length());
      case GEOMETRY, GEOGRAPHY, UNKNOWN -> null;
      default -> Simple.valueOf(type.toString().toUpperCase(Locale.ROOT));
    };
  }
}
