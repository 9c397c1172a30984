package io.tidewater.sinks.internal.schema;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Converts the parts of rows, arrays and maps. The results are generic, and keep their nulls. */
public final class NestedValues {
  private NestedValues() {}

  /** Takes one field of a row, and converts it unless it is null. */
  public static RowData.FieldGetter field(RowType type, int at, UnaryOperator<Object> conversion) {
    RowData.FieldGetter getter = RowData.createFieldGetter(type.getTypeAt(at).copy(true), at);
    return row -> {
      Object value = getter.getFieldOrNull(row);
      return value == null ? null : conversion.apply(value);
    };
  }

  /** Makes a row of these fields of another. */
  public static UnaryOperator<Object> row(List<RowData.FieldGetter> fields) {
    return value -> {
      GenericRowData row = new GenericRowData(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        row.setField(i, fields.get(i).getFieldOrNull((RowData) value));
      }
      return row;
    };
  }

  /** Takes an element of an array, and converts it unless it is null. */
  public static ArrayData.ElementGetter element(
      LogicalType type, UnaryOperator<Object> conversion) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    return (array, at) -> {
      Object value = getter.getElementOrNull(array, at);
      return value == null ? null : conversion.apply(value);
    };
  }

  public static UnaryOperator<Object> array(ArrayData.ElementGetter element) {
    return value -> {
      @Nullable Object[] elements = new Object[((ArrayData) value).size()];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = element.getElementOrNull((ArrayData) value, i);
      }
      return new GenericArrayData(elements);
    };
  }

  /** The result has the order of the empty map that it is put in. */
  public static UnaryOperator<Object> map(
      ArrayData.ElementGetter key,
      ArrayData.ElementGetter value,
      Supplier<Map<@Nullable Object, @Nullable Object>> empty) {
    return map -> {
      ArrayData keys = ((MapData) map).keyArray();
      ArrayData values = ((MapData) map).valueArray();
      Map<@Nullable Object, @Nullable Object> entries = empty.get();
      for (int i = 0; i < keys.size(); i++) {
        entries.put(key.getElementOrNull(keys, i), value.getElementOrNull(values, i));
      }
      return new GenericMapData(entries);
    };
  }
}
