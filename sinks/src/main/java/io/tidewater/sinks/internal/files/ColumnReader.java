package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.variant.VariantValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads top-level columns of stored rows, as the values that the sink takes. */
public final class ColumnReader {
  private final Table table;
  private final Schema columns;
  private final List<UnaryOperator<Object>> converters;

  public ColumnReader(Table table, Schema columns) {
    this.table = table;
    this.columns = columns;
    this.converters = columns.columns().stream().map(field -> converter(field.type())).toList();
  }

  /** Passes on each row that is not deleted, with its position. The row is reused. */
  public void read(DataFile file, PositionDeleteIndex deleted, ObjIntConsumer<RowData> consumer) {
    read(file, position -> !deleted.isDeleted(position), Integer.MAX_VALUE, consumer);
  }

  /** The same for the rows at these positions, of which there is at least one. */
  public void readAt(DataFile file, Set<Integer> positions, ObjIntConsumer<RowData> consumer) {
    read(file, positions::contains, Collections.max(positions), consumer);
  }

  /** The same for many positions. */
  public void readAt(DataFile file, RoaringBitmap positions, ObjIntConsumer<RowData> consumer) {
    read(file, positions::contains, positions.last(), consumer);
  }

  private void read(
      DataFile file, IntPredicate wanted, int last, ObjIntConsumer<RowData> consumer) {
    GenericRowData row = new GenericRowData(converters.size());
    try (CloseableIterable<Record> records = RecordFiles.read(table, file, columns)) {
      int position = 0;
      for (Record record : records) {
        if (wanted.test(position)) {
          for (int i = 0; i < converters.size(); i++) {
            Object value = record.get(i);
            row.setField(i, orNull(converters.get(i), value));
          }
          consumer.accept(row, position);
        }
        if (position++ == last) {
          break;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read " + file.location(), e);
    }
  }

  /** Turns a generic value that is not null into the sink's. */
  public static UnaryOperator<Object> converter(Type type) {
    return switch (type.typeId()) {
      case STRING -> value -> StringData.fromString(value.toString());
      case DATE -> value -> DateTimeUtil.daysFromDate((LocalDate) value);
      case TIME -> value -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP, TIMESTAMP_NANO ->
          value ->
              value instanceof OffsetDateTime instant
                  ? TimestampData.fromInstant(instant.toInstant())
                  : TimestampData.fromLocalDateTime((LocalDateTime) value);
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield value ->
            Objects.requireNonNull(
                DecimalData.fromBigDecimal(
                    (BigDecimal) value, decimal.precision(), decimal.scale()));
      }
      case UUID, FIXED, BINARY -> ColumnReader::bytes;
      case STRUCT -> structConverter(type.asStructType());
      case LIST -> {
        UnaryOperator<Object> element = converter(type.asListType().elementType());
        yield value ->
            new GenericArrayData(
                ((List<?>) value).stream().map(each -> orNull(element, each)).toArray());
      }
      case MAP -> mapConverter(type.asMapType());
      case VARIANT -> value -> VariantValues.toFlink((Variant) value);
      default -> value -> value;
    };
  }

  private static UnaryOperator<Object> structConverter(Types.StructType type) {
    List<UnaryOperator<Object>> fields =
        type.fields().stream().map(field -> converter(field.type())).toList();
    return value -> {
      GenericRowData row = new GenericRowData(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        row.setField(i, orNull(fields.get(i), ((Record) value).get(i)));
      }
      return row;
    };
  }

  private static UnaryOperator<Object> mapConverter(Types.MapType type) {
    UnaryOperator<Object> keys = converter(type.keyType());
    UnaryOperator<Object> values = converter(type.valueType());
    return value -> {
      Map<Object, @Nullable Object> entries = new HashMap<>();
      ((Map<?, ?>) value)
          .forEach((key, each) -> entries.put(keys.apply(key), orNull(values, each)));
      return new GenericMapData(entries);
    };
  }

  private static @Nullable Object orNull(UnaryOperator<Object> converter, @Nullable Object value) {
    return value == null ? null : converter.apply(value);
  }

  private static Object bytes(Object value) {
    if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    }
    return value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : value;
  }

  /** Makes the sink's rows of generic records that begin with these columns. */
  public static Function<Record, RowData> rowsOf(Schema columns) {
    UnaryOperator<Object> converter = structConverter(columns.asStruct());
    return record -> (RowData) converter.apply(record);
  }
}
