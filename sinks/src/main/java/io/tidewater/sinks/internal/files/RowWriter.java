package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.parquet.TripleWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriter;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Hands a row's values to Parquet. Those of the commonest types go straight to their columns;
 * Iceberg's writer, which boxes and copies each value, takes the others.
 */
public final class RowWriter implements ParquetValueWriter<RowData> {
  private static final int MAX_DIGITS_IN_INT = 9;
  private static final int MAX_DIGITS_IN_LONG = 18;

  private enum Kind {
    INT,
    LONG,
    MICROS,
    DECIMAL_IN_LONG,
    STRING
  }

  /** The column is null until the first row group starts. */
  private record Direct(
      int position,
      Kind kind,
      NestedField source,
      ColumnDescriptor descriptor,
      @Nullable ColumnWriter column) {}

  private final Direct[] direct;
  private final ProjectedRowData others;
  private final ParquetValueWriter<RowData> ofOthers;

  public RowWriter(Schema columns) {
    // The file's schema keeps its times; only the code that fills it sees them as longs.
    Schema filled = RowTypes.withTimeAsLong(columns);
    MessageType parquet = ParquetSchemaUtil.convert(filled, "table");
    List<Direct> simple = new ArrayList<>();
    List<Integer> rest = new ArrayList<>();
    for (int i = 0; i < filled.columns().size(); i++) {
      NestedField field = filled.columns().get(i);
      Kind kind = kindOf(field.type());
      if (kind == null) {
        rest.add(i);
      } else {
        String name =
            parquet.getFields().stream()
                .filter(each -> each.getId().intValue() == field.fieldId())
                .findAny()
                .orElseThrow()
                .getName();
        simple.add(
            new Direct(i, kind, field, parquet.getColumnDescription(new String[] {name}), null));
      }
    }
    Schema ofRest = new Schema(rest.stream().map(filled.columns()::get).toList());
    this.direct = simple.toArray(Direct[]::new);
    this.others = ProjectedRowData.from(rest.stream().mapToInt(Integer::intValue).toArray());
    this.ofOthers =
        FlinkParquetWriters.buildWriter(
            RowTypes.rowType(ofRest), ParquetSchemaUtil.convert(ofRest, "table"));
  }

  @Override
  public void write(int repetitionLevel, RowData row) {
    for (Direct field : direct) {
      write(field, row);
    }
    ofOthers.write(repetitionLevel, others.replaceRow(row));
  }

  @Override
  public void setColumnStore(ColumnWriteStore store) {
    Arrays.setAll(
        direct,
        i ->
            new Direct(
                direct[i].position,
                direct[i].kind,
                direct[i].source,
                direct[i].descriptor,
                store.getColumnWriter(direct[i].descriptor)));
    ofOthers.setColumnStore(store);
  }

  /** Only a writer around this one would ask, to write a null for a whole row. */
  @Override
  public List<TripleWriter<?>> columns() {
    throw new UnsupportedOperationException("A row is never part of another");
  }

  /** The direct columns' metrics all come from the file's footer. */
  @Override
  public Stream<FieldMetrics<?>> metrics() {
    return ofOthers.metrics();
  }

  private static void write(Direct field, RowData row) {
    ColumnWriter column = Objects.requireNonNull(field.column);
    int level = field.descriptor.getMaxDefinitionLevel();
    if (row.isNullAt(field.position)) {
      if (level == 0) {
        throw new IllegalArgumentException(
            "A row has a null in the required column " + field.source.name());
      }
      column.writeNull(0, 0);
    } else if (field.kind == Kind.STRING) {
      column.write(bytesOf(row.getString(field.position)), 0, level);
    } else if (field.kind == Kind.INT) {
      column.write(row.getInt(field.position), 0, level);
    } else {
      column.write(longOf(field, row), 0, level);
    }
  }

  private static long longOf(Direct field, RowData row) {
    if (field.kind == Kind.LONG) {
      return row.getLong(field.position);
    }
    if (field.kind == Kind.MICROS) {
      TimestampData time = row.getTimestamp(field.position, 6);
      return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
    }
    Types.DecimalType type = (Types.DecimalType) field.source.type();
    DecimalData value = row.getDecimal(field.position, type.precision(), type.scale());
    if (value.scale() != type.scale() || value.precision() > type.precision()) {
      throw new IllegalArgumentException(
          "Column %s is a %s, but a row has a decimal(%d, %d)"
              .formatted(field.source.name(), type, value.precision(), value.scale()));
    }
    return value.toUnscaledLong();
  }

  /** Parquet copies what it keeps of bytes that are marked as reused. */
  private static Binary bytesOf(StringData value) {
    BinaryStringData text = (BinaryStringData) value;
    MemorySegment[] segments = text.getSegments();
    return segments.length == 1 && !segments[0].isOffHeap()
        ? Binary.fromReusedByteArray(
            segments[0].getArray(), text.getOffset(), text.getSizeInBytes())
        : Binary.fromReusedByteArray(text.toBytes());
  }

  private static @Nullable Kind kindOf(Type type) {
    return switch (type.typeId()) {
      case INTEGER, DATE -> Kind.INT;
      case LONG -> Kind.LONG;
      case TIMESTAMP -> Kind.MICROS;
      case STRING -> Kind.STRING;
      case DECIMAL -> {
        int digits = ((Types.DecimalType) type).precision();
        yield digits > MAX_DIGITS_IN_INT && digits <= MAX_DIGITS_IN_LONG
            ? Kind.DECIMAL_IN_LONG
            : null;
      }
      default -> null;
    };
  }
}
