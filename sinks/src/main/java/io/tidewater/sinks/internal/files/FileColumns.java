package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The names of columns inside a file. Iceberg escapes them, so {@code 2fa} and {@code _2fa} would
 * be one column of Parquet's. Readers go by field ids, so such a column can take another name.
 */
final class FileColumns {
  private FileColumns() {}

  /** The same columns and ids, under names that stay apart when they are escaped. */
  static Schema of(Schema columns) {
    Types.StructType apart = apart(columns.asStruct());
    return TypeUtil.indexNameById(apart).equals(TypeUtil.indexNameById(columns.asStruct()))
        ? columns
        : new Schema(apart.fields());
  }

  /** Iceberg finds a column's metrics by its name, and some columns must have none. */
  static MetricsConfig metrics(MetricsConfig ofTable, Schema columns, Schema inFile) {
    Map<String, String> modes = new HashMap<>();
    for (int id : TypeUtil.indexById(columns.asStruct()).keySet()) {
      modes.put(
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + inFile.findColumnName(id),
          ofTable.columnMode(columns.findColumnName(id)).toString());
    }
    return MetricsConfig.from(modes, inFile, null);
  }

  private static Types.StructType apart(Types.StructType struct) {
    Set<String> taken = new HashSet<>();
    struct.fields().stream()
        .map(NestedField::name)
        .filter(name -> !needsEscaping(name))
        .forEach(name -> taken.add(escaped(name)));
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : struct.fields()) {
      String name = field.name();
      while (needsEscaping(field.name()) && !taken.add(escaped(name))) {
        name = AvroSchemaUtil.makeCompatibleName(name) + "_" + field.fieldId();
      }
      fields.add(RowTypes.field(field, name, apart(field.type())));
    }
    return Types.StructType.of(fields);
  }

  private static Type apart(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> apart(type.asStructType());
      case LIST -> RowTypes.listLike(type.asListType(), apart(type.asListType().elementType()));
      case MAP -> {
        Types.MapType map = type.asMapType();
        yield RowTypes.mapLike(map, apart(map.keyType()), apart(map.valueType()));
      }
      default -> type;
    };
  }

  private static boolean needsEscaping(String name) {
    return !AvroSchemaUtil.makeCompatibleName(name).equals(name);
  }

  // Some engines fold a file's names to lower case.
  private static String escaped(String name) {
    return AvroSchemaUtil.makeCompatibleName(name).toLowerCase(Locale.ROOT);
  }
}
