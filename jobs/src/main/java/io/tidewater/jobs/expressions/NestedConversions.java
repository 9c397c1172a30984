package io.tidewater.jobs.expressions;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Converts structs, lists and maps part by part, into copies: compiled code reuses its own. */
final class NestedConversions {
  /** Gives null if the first type cannot become the second. */
  interface Scalars {
    @Nullable ValueConversion of(LogicalType from, ColumnType to);
  }

  private NestedConversions() {}

  /** Null if the types do not fit. The fields of a struct are matched by position, as in SQL. */
  static @Nullable ValueConversion of(LogicalType from, ColumnType to, Scalars scalars) {
    if (to instanceof ColumnType.Struct struct) {
      return from instanceof RowType row && row.getFieldCount() == struct.fields().size()
          ? ofStruct(row, struct, scalars)
          : null;
    } else if (to instanceof ColumnType.ListOf list) {
      return from instanceof ArrayType array
          ? ofList(array.getElementType(), list.element(), scalars)
          : null;
    } else if (to instanceof ColumnType.MapOf map) {
      return from instanceof MapType entries ? ofMap(entries, map, scalars) : null;
    }
    return scalars.of(from, to);
  }

  private static @Nullable ValueConversion ofStruct(
      RowType from, ColumnType.Struct to, Scalars scalars) {
    List<RowData.FieldGetter> getters = new ArrayList<>();
    List<ValueConversion> fields = new ArrayList<>();
    for (int i = 0; i < from.getFieldCount(); i++) {
      ValueConversion field = of(from.getTypeAt(i), to.fields().get(i).type(), scalars);
      if (field == null) {
        return null;
      }
      fields.add(field);
      getters.add(RowData.createFieldGetter(from.getTypeAt(i).copy(true), i));
    }
    return value -> {
      GenericRowData row = new GenericRowData(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        row.setField(
            i, fields.get(i).applyUnlessNull(getters.get(i).getFieldOrNull((RowData) value)));
      }
      return row;
    };
  }

  private static @Nullable ValueConversion ofList(
      LogicalType from, ColumnType to, Scalars scalars) {
    ValueConversion element = of(from, to, scalars);
    if (element == null) {
      return null;
    }
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(from.copy(true));
    return value -> {
      ArrayData array = (ArrayData) value;
      @Nullable Object[] elements = new Object[array.size()];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = element.applyUnlessNull(getter.getElementOrNull(array, i));
      }
      return new GenericArrayData(elements);
    };
  }

  private static @Nullable ValueConversion ofMap(
      MapType from, ColumnType.MapOf to, Scalars scalars) {
    ValueConversion toKeys = ofList(from.getKeyType(), to.key(), scalars);
    ValueConversion toValues = ofList(from.getValueType(), to.value(), scalars);
    if (toKeys == null || toValues == null) {
      return null;
    }
    return value -> {
      MapData map = (MapData) value;
      @Nullable Object[] keys =
          ((GenericArrayData) Objects.requireNonNull(toKeys.apply(map.keyArray()))).toObjectArray();
      @Nullable Object[] values =
          ((GenericArrayData) Objects.requireNonNull(toValues.apply(map.valueArray())))
              .toObjectArray();
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < keys.length; i++) {
        Object key = keys[i];
        if (key == null || entries.containsKey(key)) {
          throw new BadValueException("a key of the map is null, or is there twice");
        }
        entries.put(key, values[i]);
      }
      return new GenericMapData(entries);
    };
  }
}
