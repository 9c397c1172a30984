package io.tidewater.operators.rollup.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.FlinkTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Packs some columns of a row into a string, one character to a byte. Two such strings are equal
 * exactly when the values are. Flink hashes a string alike in every JVM, so it can key state. For
 * use by one thread.
 */
public final class ColumnPacker {
  private final List<RowData.FieldGetter> getters = new ArrayList<>();
  private final List<TypeSerializer<Object>> serializers = new ArrayList<>();
  private final DataOutputSerializer out = new DataOutputSerializer(64);

  /** Of a nested column, only whether it is null is packed. */
  @SuppressWarnings("unchecked") // Each serializer gets only its getter's values.
  public ColumnPacker(List<Column> columns, List<String> names) {
    RowType rowType = FlinkTypes.rowType(columns);
    for (String name : names) {
      int position = rowType.getFieldIndex(name);
      if (position < 0) {
        throw new IllegalArgumentException("The events have no column " + name);
      }
      LogicalType type = rowType.getTypeAt(position);
      boolean isNested = columns.get(position).type().isNested();
      getters.add(
          isNested ? row -> row.isNullAt(position) : RowData.createFieldGetter(type, position));
      TypeSerializer<?> serializer =
          isNested ? BooleanSerializer.INSTANCE : InternalSerializers.create(type);
      serializers.add((TypeSerializer<Object>) serializer);
    }
  }

  public String pack(RowData row) {
    out.clear();
    try {
      for (int i = 0; i < getters.size(); i++) {
        Object value = getters.get(i).getFieldOrNull(row);
        out.writeBoolean(value != null);
        if (value != null) {
          serializers.get(i).serialize(withoutNegativeZero(value), out);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new String(out.getSharedBuffer(), 0, out.length(), ISO_8859_1);
  }

  /** Sets the fields of a row from the given position on. */
  public void unpack(String packed, GenericRowData row, int first) {
    DataInputDeserializer in = new DataInputDeserializer(packed.getBytes(ISO_8859_1));
    try {
      for (int i = 0; i < serializers.size(); i++) {
        row.setField(first + i, in.readBoolean() ? serializers.get(i).deserialize(in) : null);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** SQL takes -0.0 and 0.0 for one value. */
  private static Object withoutNegativeZero(Object value) {
    if (value instanceof Double number && number == 0) {
      return 0.0;
    }
    return value instanceof Float number && number == 0 ? (Object) 0f : value;
  }
}
