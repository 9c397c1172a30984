package io.tidewater.sinks.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.ConflictException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows of one schema into rows of another, by field id. Values are widened, and a field that
 * the row lacks gets its write default, or null.
 */
public final class Projection {
  private Projection() {}

  /** The result may share memory with the row, and is the row itself if nothing differs. */
  public static UnaryOperator<RowData> between(Schema from, Schema to) {
    if (from.asStruct().equals(to.asStruct())) {
      return row -> row;
    }
    UnaryOperator<Object> struct = struct(from.asStruct(), to.asStruct(), RowTypes.rowType(from));
    return row -> (RowData) struct.apply(row);
  }

  private static UnaryOperator<Object> value(Type from, Type to, LogicalType flink) {
    if (from.equals(to)) {
      return value -> value;
    }
    if (from.isPrimitiveType() && !TypeUtil.isPromotionAllowed(from, to.asPrimitiveType())) {
      throw ConflictException.of(
          "A column of the table was changed from %s to %s. Change the job's column likewise."
              .formatted(from, to));
    }
    return switch (to.typeId()) {
      case STRUCT -> struct(from.asStructType(), to.asStructType(), (RowType) flink);
      case LIST ->
          array(
              from.asListType().elementType(),
              to.asListType().elementType(),
              ((ArrayType) flink).getElementType());
      case MAP -> map(from.asMapType(), to.asMapType(), (MapType) flink);
      case LONG -> value -> ((Integer) value).longValue();
      case DOUBLE -> value -> ((Float) value).doubleValue();
      default -> decimal((Types.DecimalType) to);
    };
  }

  private static UnaryOperator<Object> decimal(Types.DecimalType to) {
    return value ->
        Objects.requireNonNull(
            DecimalData.fromBigDecimal(
                ((DecimalData) value).toBigDecimal(), to.precision(), to.scale()));
  }

  private static UnaryOperator<Object> struct(
      Types.StructType from, Types.StructType to, RowType flink) {
    record Move(RowData.FieldGetter source, UnaryOperator<Object> conversion, int target) {}
    List<Move> moves = new ArrayList<>();
    for (int i = 0; i < from.fields().size(); i++) {
      NestedField source = from.fields().get(i);
      NestedField target = to.field(source.fieldId());
      if (target != null) {
        LogicalType type = flink.getTypeAt(i);
        moves.add(
            new Move(
                RowData.createFieldGetter(type.copy(true), i),
                value(source.type(), target.type(), type),
                to.fields().indexOf(target)));
      }
    }
    int arity = to.fields().size();
    record Default(int target, Object value) {}
    List<Default> defaults = new ArrayList<>();
    for (int i = 0; i < arity; i++) {
      NestedField target = to.fields().get(i);
      if (target.writeDefault() != null && from.field(target.fieldId()) == null) {
        defaults.add(new Default(i, writeDefault(target)));
      }
    }
    return value -> {
      GenericRowData row = new GenericRowData(arity);
      for (Default each : defaults) {
        row.setField(each.target, each.value);
      }
      for (Move move : moves) {
        Object field = move.source.getFieldOrNull((RowData) value);
        row.setField(move.target, field == null ? null : move.conversion.apply(field));
      }
      return row;
    };
  }

  /** The write default of a field that has one, as a row holds it. */
  public static Object writeDefault(NestedField field) {
    return inRow(field, field.writeDefault());
  }

  /** The same for its initial default. */
  public static Object initialDefault(NestedField field) {
    return inRow(field, field.initialDefault());
  }

  private static Object inRow(NestedField field, Object value) {
    return switch (field.type().typeId()) {
      case STRING -> StringData.fromBytes(value.toString().getBytes(UTF_8));
      case TIMESTAMP ->
          TimestampData.fromLocalDateTime(DateTimeUtil.timestampFromMicros((Long) value));
      case TIMESTAMP_NANO ->
          TimestampData.fromLocalDateTime(DateTimeUtil.timestampFromNanos((Long) value));
      case DECIMAL -> {
        Types.DecimalType type = (Types.DecimalType) field.type();
        yield Objects.requireNonNull(
            DecimalData.fromBigDecimal((BigDecimal) value, type.precision(), type.scale()));
      }
      case UUID -> UUIDUtil.convert((UUID) value);
      case FIXED, BINARY -> ByteBuffers.toByteArray((ByteBuffer) value);
      default -> value;
    };
  }

  private static UnaryOperator<Object> array(Type from, Type to, LogicalType flink) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(flink.copy(true));
    UnaryOperator<Object> conversion = value(from, to, flink);
    return value -> {
      ArrayData array = (ArrayData) value;
      @Nullable Object[] elements = new Object[array.size()];
      for (int i = 0; i < elements.length; i++) {
        Object element = getter.getElementOrNull(array, i);
        elements[i] = element == null ? null : conversion.apply(element);
      }
      return new GenericArrayData(elements);
    };
  }

  private static UnaryOperator<Object> map(Types.MapType from, Types.MapType to, MapType flink) {
    UnaryOperator<Object> keys = array(from.keyType(), to.keyType(), flink.getKeyType());
    UnaryOperator<Object> values = array(from.valueType(), to.valueType(), flink.getValueType());
    return value -> {
      Object[] newKeys =
          ((GenericArrayData) keys.apply(((MapData) value).keyArray())).toObjectArray();
      Object[] newValues =
          ((GenericArrayData) values.apply(((MapData) value).valueArray())).toObjectArray();
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < newKeys.length; i++) {
        entries.put(newKeys[i], newValues[i]);
      }
      return new GenericMapData(entries);
    };
  }
}
