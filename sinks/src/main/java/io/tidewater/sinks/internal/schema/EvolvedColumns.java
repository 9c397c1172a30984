package io.tidewater.sinks.internal.schema;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Lines a sink's own columns up with a later schema of its table, by field id. */
public final class EvolvedColumns {
  /** The name of the one column that is the sink's own, and in none of its callers' rows. */
  public static final String VERSIONS = "_versions";

  private static final int MAX_PRECISION = 38;

  private EvolvedColumns() {}

  /**
   * The sink's columns, in their places and under their names but of the table's types, and then
   * the table's others that a row can leave out. The same holds inside each struct. All have the
   * table's defaults.
   */
  public static Schema of(Schema declared, Schema table) {
    return new Schema(merge(declared.asStruct(), withoutVersions(table)).fields());
  }

  public static boolean isVersions(NestedField field) {
    return field.name().equals(VERSIONS) && field.type().equals(Types.BinaryType.get());
  }

  private static Types.StructType withoutVersions(Schema table) {
    return Types.StructType.of(
        table.columns().stream().filter(column -> !isVersions(column)).toList());
  }

  /** Whether the table has widened one of these columns. */
  public static boolean isWidened(Schema declared, Schema table) {
    return TypeUtil.indexById(declared.asStruct()).values().stream()
        .filter(field -> field.type().isPrimitiveType())
        .anyMatch(
            field -> {
              Type stored = table.findType(field.fieldId());
              return stored != null && !stored.equals(field.type());
            });
  }

  /** Whether these columns lack one with a default. A file without it reads as its initial one. */
  public static boolean lackDefaulted(Schema declared, Schema table) {
    return TypeUtil.indexById(table.asStruct()).values().stream()
        .filter(field -> field.writeDefault() != null || field.initialDefault() != null)
        .anyMatch(field -> declared.findField(field.fieldId()) == null);
  }

  /** The type that this one can be widened to at most. */
  public static Type widest(Type type) {
    return switch (type.typeId()) {
      case INTEGER -> Types.LongType.get();
      case FLOAT -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(MAX_PRECISION, ((Types.DecimalType) type).scale());
      default -> type;
    };
  }

  private static Types.StructType merge(Types.StructType declared, Types.StructType table) {
    List<NestedField> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (NestedField field : declared.fields()) {
      NestedField stored = table.field(field.fieldId());
      fields.add(
          stored == null
              ? field
              : RowTypes.withDefaultsOf(
                  stored, RowTypes.field(field, field.name(), merge(field.type(), stored.type()))));
      names.add(field.name());
    }
    for (NestedField stored : table.fields()) {
      if (declared.field(stored.fieldId()) == null
          && (stored.writeDefault() != null || canBeLeftNull(stored))) {
        String name = stored.name();
        while (!names.add(name)) {
          name += "_";
        }
        fields.add(RowTypes.withDefaultsOf(stored, RowTypes.field(stored, name, stored.type())));
      }
    }
    return Types.StructType.of(fields);
  }

  private static Type merge(Type declared, Type table) {
    if (declared.isStructType()) {
      return merge(declared.asStructType(), table.asStructType());
    }
    if (declared.isListType()) {
      Types.ListType list = declared.asListType();
      return RowTypes.listLike(list, merge(list.elementType(), table.asListType().elementType()));
    }
    if (declared.isMapType()) {
      Types.MapType map = declared.asMapType();
      return RowTypes.mapLike(
          map,
          merge(map.keyType(), table.asMapType().keyType()),
          merge(map.valueType(), table.asMapType().valueType()));
    }
    return table;
  }

  private static boolean canBeLeftNull(NestedField field) {
    return field.isOptional()
        && switch (field.type().typeId()) {
          case STRUCT, LIST ->
              field.type().asNestedType().fields().stream().allMatch(EvolvedColumns::canBeLeftNull);
          case MAP ->
              field.type().asMapType().keyType().isPrimitiveType()
                  && canBeLeftNull(field.type().asMapType().fields().get(1));
          case GEOMETRY, GEOGRAPHY, UNKNOWN -> false;
          default -> true;
        };
  }
}
