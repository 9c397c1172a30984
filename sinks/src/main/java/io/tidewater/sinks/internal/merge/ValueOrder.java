package io.tidewater.sinks.internal.merge;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** An order of the values of any type, which does not depend on how a value is held. */
public final class ValueOrder {
  private ValueOrder() {}

  /** A null is the lowest. */
  public static Comparator<@Nullable Object> of(LogicalType type) {
    return Comparator.nullsFirst(ofPresent(type));
  }

  private static Comparator<Object> ofPresent(LogicalType type) {
    if (type instanceof RowType row) {
      Comparator<Object> order = Comparator.nullsFirst(null);
      for (int i = 0; i < row.getFieldCount(); i++) {
        RowData.FieldGetter getter = RowData.createFieldGetter(row.getTypeAt(i).copy(true), i);
        Comparator<@Nullable Object> field = of(row.getTypeAt(i));
        order =
            order.thenComparing(
                (one, other) ->
                    field.compare(
                        getter.getFieldOrNull((RowData) one),
                        getter.getFieldOrNull((RowData) other)));
      }
      return order;
    }
    if (type instanceof ArrayType array) {
      LogicalType element = array.getElementType();
      Comparator<@Nullable Object> order = of(element);
      return (one, other) ->
          Arrays.compare(
              elements((ArrayData) one, element), elements((ArrayData) other, element), order);
    }
    return type instanceof MapType map ? ofMaps(map) : ValueOrder::comparePlain;
  }

  private static Comparator<Object> ofMaps(MapType type) {
    Comparator<@Nullable Object> keys = of(type.getKeyType());
    Comparator<@Nullable Object> values = of(type.getValueType());
    return (one, other) -> {
      var left = sorted((MapData) one, type, keys);
      var right = sorted((MapData) other, type, keys);
      int order = Arrays.compare(left.keySet().toArray(), right.keySet().toArray(), keys);
      return order != 0
          ? order
          : Arrays.compare(left.values().toArray(), right.values().toArray(), values);
    };
  }

  private static Map<@Nullable Object, @Nullable Object> sorted(
      MapData map, MapType type, Comparator<@Nullable Object> order) {
    @Nullable Object[] keys = elements(map.keyArray(), type.getKeyType());
    @Nullable Object[] values = elements(map.valueArray(), type.getValueType());
    Map<@Nullable Object, @Nullable Object> entries = new TreeMap<>(order);
    for (int i = 0; i < keys.length; i++) {
      entries.put(keys[i], values[i]);
    }
    return entries;
  }

  private static @Nullable Object[] elements(ArrayData array, LogicalType type) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    @Nullable Object[] elements = new Object[array.size()];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = getter.getElementOrNull(array, i);
    }
    return elements;
  }

  @SuppressWarnings("unchecked") // Both are of one column.
  private static int comparePlain(Object one, Object other) {
    if (one instanceof byte[] bytes) {
      return Arrays.compareUnsigned(bytes, (byte[]) other);
    }
    return one instanceof Comparable<?>
        ? ((Comparable<Object>) one).compareTo(other)
        : one.toString().compareTo(other.toString());
  }
}
