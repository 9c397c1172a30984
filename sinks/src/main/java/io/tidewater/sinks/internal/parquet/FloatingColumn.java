package io.tidewater.sinks.internal.parquet;

import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DoubleFieldMetrics;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.FloatFieldMetrics;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.types.Type;

/** A column of floats or doubles. Iceberg counts their NaNs, and leaves them out of its bounds. */
final class FloatingColumn extends PagedColumn {
  private final boolean isDouble;
  private final FloatFieldMetrics.Builder floats;
  private final DoubleFieldMetrics.Builder doubles;

  FloatingColumn(Source source) {
    super(source, isDouble(source) ? Double.BYTES : Float.BYTES);
    this.isDouble = isDouble(source);
    this.floats = new FloatFieldMetrics.Builder(source.field().fieldId());
    this.doubles = new DoubleFieldMetrics.Builder(source.field().fieldId());
  }

  @Override
  void put(RowData row) {
    if (isDouble) {
      values.put(Double.doubleToLongBits(row.getDouble(position)), Double.BYTES);
    } else {
      values.put(Float.floatToIntBits(row.getFloat(position)), Float.BYTES);
    }
  }

  @Override
  void bound(Statistics<?> statistics) {
    for (int at = 0; at < values.size(); at += isDouble ? Double.BYTES : Float.BYTES) {
      if (isDouble) {
        double value = Double.longBitsToDouble(values.longAt(at));
        statistics.updateStats(value);
        doubles.addValue(value);
      } else {
        float value = Float.intBitsToFloat(values.intAt(at));
        statistics.updateStats(value);
        floats.addValue(value);
      }
    }
  }

  @Override
  Stream<FieldMetrics<?>> metrics(long rowsInFile) {
    FieldMetrics<?> seen = isDouble ? doubles.build() : floats.build();
    return Stream.of(
        new FieldMetrics<>(
            seen.id(),
            rowsInFile,
            rowsInFile - seen.valueCount(),
            seen.nanValueCount(),
            seen.lowerBound(),
            seen.upperBound(),
            seen.originalType()));
  }

  private static boolean isDouble(Source source) {
    return source.field().type().typeId() == Type.TypeID.DOUBLE;
  }
}
