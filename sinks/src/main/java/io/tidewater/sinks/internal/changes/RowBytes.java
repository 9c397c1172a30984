package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.internal.merge.ValueOrder;
import io.tidewater.sinks.internal.schema.NestedValues;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Some fields of a row as a binary row's bytes, which are equal if the values are. For one thread.
 */
public final class RowBytes {
  private final RowData.FieldGetter[] getters;
  private final GenericRowData values;
  private final RowDataSerializer serializer;

  /** For all fields. */
  public RowBytes(RowType type) {
    this(type, type.getFieldNames());
  }

  public RowBytes(RowType type, List<String> fields) {
    int[] positions = fields.stream().mapToInt(type::getFieldIndex).toArray();
    this.getters = new RowData.FieldGetter[positions.length];
    Arrays.setAll(getters, i -> canonicalField(type, positions[i]));
    this.values = new GenericRowData(positions.length);
    this.serializer =
        new RowDataSerializer(
            Arrays.stream(positions)
                .mapToObj(at -> type.getTypeAt(at).copy(true))
                .toArray(LogicalType[]::new));
  }

  public byte[] of(RowData row) {
    // Even a binary row is written again: its kind and its padding depend on who wrote it.
    for (int i = 0; i < getters.length; i++) {
      values.setField(i, getters[i].getFieldOrNull(row));
    }
    BinaryRowData binary = serializer.toBinaryRow(values);
    return BinarySegmentUtils.copyToBytes(
        binary.getSegments(), binary.getOffset(), binary.getSizeInBytes());
  }

  /** A row that lies in the bytes. */
  public BinaryRowData row(byte[] bytes) {
    BinaryRowData row = new BinaryRowData(getters.length);
    row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
    return row;
  }

  private static RowData.FieldGetter canonicalField(RowType type, int at) {
    return switch (type.getTypeAt(at).getTypeRoot()) {
      case ROW, ARRAY, MAP, FLOAT, DOUBLE ->
          NestedValues.field(type, at, canonical(type.getTypeAt(at)));
      default -> RowData.createFieldGetter(type.getTypeAt(at).copy(true), at);
    };
  }

  /** Unpacks what is nested, which would be copied with its padding, and sorts each map. */
  private static UnaryOperator<Object> canonical(LogicalType type) {
    List<LogicalType> parts = type.getChildren();
    return switch (type.getTypeRoot()) {
      case FLOAT -> value -> ((Float) value).isNaN() ? (Object) Float.NaN : value;
      case DOUBLE -> value -> ((Double) value).isNaN() ? (Object) Double.NaN : value;
      case ROW ->
          NestedValues.row(
              IntStream.range(0, parts.size())
                  .mapToObj(at -> canonicalField((RowType) type, at))
                  .toList());
      case ARRAY -> NestedValues.array(canonicalElement(parts.get(0)));
      case MAP -> {
        Comparator<@Nullable Object> order = ValueOrder.of(parts.get(0));
        yield NestedValues.map(
            canonicalElement(parts.get(0)),
            canonicalElement(parts.get(1)),
            () -> new TreeMap<>(order));
      }
      default -> value -> value;
    };
  }

  private static ArrayData.ElementGetter canonicalElement(LogicalType type) {
    return NestedValues.element(type, canonical(type));
  }
}
