package io.tidewater.sinks.internal.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Matches the columns of rows to those of a table, by name. */
public final class ColumnMatcher {
  private ColumnMatcher() {}

  /**
   * The wanted columns, in their order, with the table's field ids and nullability.
   *
   * @param fits whether a type of the rows may be stored in a type of the table
   * @throws IllegalArgumentException if the table cannot hold such rows
   */
  public static Schema of(Schema wanted, Schema table, BiPredicate<Type, Type.PrimitiveType> fits) {
    return new Schema(
        fitStruct(wanted.asStruct(), table.asStruct(), "", fits).asStructType().fields());
  }

  private static Type fit(
      Type given, Type stored, String path, BiPredicate<Type, Type.PrimitiveType> fits) {
    if (given.isStructType() && stored.isStructType()) {
      return fitStruct(given.asStructType(), stored.asStructType(), path + ".", fits);
    }
    if (given.isListType() && stored.isListType()) {
      Types.ListType list = stored.asListType();
      Type element =
          fit(given.asListType().elementType(), list.elementType(), path + ".element", fits);
      return RowTypes.listLike(list, element);
    }
    if (given.isMapType() && stored.isMapType()) {
      Types.MapType map = stored.asMapType();
      return RowTypes.mapLike(
          map,
          fit(given.asMapType().keyType(), map.keyType(), path + ".key", fits),
          fit(given.asMapType().valueType(), map.valueType(), path + ".value", fits));
    }
    if (given.isVariantType() && stored.isVariantType()) {
      return given;
    }
    if (!stored.isPrimitiveType() || !fits.test(given, stored.asPrimitiveType())) {
      throw new IllegalArgumentException(
          "Column %s is a %s in the rows, but a %s in the table".formatted(path, given, stored));
    }
    return given;
  }

  private static Type fitStruct(
      Types.StructType given,
      Types.StructType stored,
      String prefix,
      BiPredicate<Type, Type.PrimitiveType> fits) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : given.fields()) {
      NestedField match = stored.field(field.name());
      if (match == null) {
        throw new IllegalArgumentException("The table has no column " + prefix + field.name());
      }
      Type type = fit(field.type(), match.type(), prefix + field.name(), fits);
      fields.add(RowTypes.field(match, match.name(), type));
    }
    for (NestedField field : stored.fields()) {
      if (field.isRequired() && field.writeDefault() == null && given.field(field.name()) == null) {
        throw new IllegalArgumentException(
            "The table requires column " + prefix + field.name() + ", which the rows do not have");
      }
    }
    return Types.StructType.of(fields);
  }
}
