package io.tidewater.streams.internal.table;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Makes a dead letter of a decoded row with a null that the table forbids and the decoder lets
 * through: in a nested field, a list or a map, or in a column that the file does not declare.
 */
public final class RequiredValues implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A place that is required, or that has such places inside. */
  private record Place(String path, int position, NestedField field, List<Place> inside)
      implements Serializable {}

  private final List<Place> columns;

  /** For rows of these columns, which are required where the table's are. */
  public RequiredValues(Schema rows) {
    this.columns = places("", rows.asStruct());
  }

  /** Whether any is inside a column. The decoder itself requires the declared columns. */
  boolean hasNested() {
    return columns.stream().anyMatch(column -> !column.inside.isEmpty());
  }

  public void check(Decoded.Row decoded) throws BadValueException {
    RowData row = decoded.row();
    for (Place column : columns) {
      String missing = decoded.unchanged().contains(column.position) ? null : missing(column, row);
      if (missing != null && row.getRowKind() == RowKind.DELETE) {
        // A delete needs only its key and version, but travels in the table's types.
        ((GenericRowData) row).setField(column.position, null);
      } else if (missing != null) {
        throw new BadValueException("it is missing or null, but the table requires it").at(missing);
      }
    }
  }

  private static List<Place> places(String prefix, Type type) {
    List<Place> places = new ArrayList<>();
    List<NestedField> fields = type.isNestedType() ? type.asNestedType().fields() : List.of();
    for (int i = 0; i < fields.size(); i++) {
      NestedField field = fields.get(i);
      String path = prefix + field.name();
      List<Place> inside = places(path + ".", field.type());
      boolean isKey = type.isMapType() && i == 0;
      if ((field.isRequired() && !isKey) || !inside.isEmpty()) {
        places.add(new Place(path, i, field, inside));
      }
    }
    return places;
  }

  /** The path of the first value that is missing at or below this field of a row. */
  private static @Nullable String missing(Place place, RowData row) {
    int at = place.position;
    if (row.isNullAt(at)) {
      return place.field.isRequired() ? place.path : null;
    }
    Type type = place.field.type();
    return switch (type.typeId()) {
      case STRUCT -> inStruct(place, row.getRow(at, type.asStructType().fields().size()));
      case LIST -> inMembers(place, row.getArray(at));
      case MAP -> inMap(place, row.getMap(at));
      default -> null;
    };
  }

  private static @Nullable String missing(Place place, ArrayData values, int at) {
    if (values.isNullAt(at)) {
      return place.field.isRequired() ? place.path : null;
    }
    Type type = place.field.type();
    return switch (type.typeId()) {
      case STRUCT -> inStruct(place, values.getRow(at, type.asStructType().fields().size()));
      case LIST -> inMembers(place, values.getArray(at));
      case MAP -> inMap(place, values.getMap(at));
      default -> null;
    };
  }

  private static @Nullable String inStruct(Place struct, RowData value) {
    for (Place field : struct.inside) {
      String missing = missing(field, value);
      if (missing != null) {
        return missing;
      }
    }
    return null;
  }

  private static @Nullable String inMap(Place map, MapData value) {
    return map.inside.isEmpty() ? null : inMembers(map, value.valueArray());
  }

  /** For a list's elements, or a map's values. Keys are never null, nor nested. */
  private static @Nullable String inMembers(Place holder, ArrayData members) {
    for (Place member : holder.inside) {
      for (int i = 0; i < members.size(); i++) {
        String missing = missing(member, members, i);
        if (missing != null) {
          return missing;
        }
      }
    }
    return null;
  }
}
