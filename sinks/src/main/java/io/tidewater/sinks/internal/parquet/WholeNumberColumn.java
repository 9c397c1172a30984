package io.tidewater.sinks.internal.parquet;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A column that is stored as ints or longs: those, dates, times and the shorter decimals. */
final class WholeNumberColumn extends PagedColumn {
  private static final int MAX_DIGITS_IN_INT = 9;
  private static final int MAX_DIGITS_IN_LONG = 18;

  private final Type.TypeID type;
  private final int width;
  private final int precision;
  private final int scale;

  WholeNumberColumn(Source source) {
    super(source, widthOf(source.field().type()));
    Type whole = source.field().type();
    this.type = whole.typeId();
    this.width = widthOf(whole);
    this.precision = whole instanceof Types.DecimalType decimal ? decimal.precision() : 0;
    this.scale = whole instanceof Types.DecimalType decimal ? decimal.scale() : 0;
  }

  static boolean takes(Type type) {
    return switch (type.typeId()) {
      case INTEGER, DATE, LONG, TIME, TIMESTAMP, TIMESTAMP_NANO -> true;
      case DECIMAL -> ((Types.DecimalType) type).precision() <= MAX_DIGITS_IN_LONG;
      default -> false;
    };
  }

  @Override
  void put(RowData row) {
    long value =
        switch (type) {
          case INTEGER, DATE -> row.getInt(position);
          case TIMESTAMP -> micros(row.getTimestamp(position, 6));
          case TIMESTAMP_NANO -> nanos(row.getTimestamp(position, 9));
          case DECIMAL -> unscaled(row.getDecimal(position, precision, scale));
          default -> row.getLong(position);
        };
    values.put(value, width);
  }

  @Override
  void bound(Statistics<?> statistics) {
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    for (int at = 0; at < values.size(); at += width) {
      long value = width == Long.BYTES ? values.longAt(at) : values.intAt(at);
      lowest = Math.min(lowest, value);
      highest = Math.max(highest, value);
    }
    if (width == Long.BYTES) {
      statistics.updateStats(lowest);
      statistics.updateStats(highest);
    } else {
      statistics.updateStats((int) lowest);
      statistics.updateStats((int) highest);
    }
  }

  private static long micros(TimestampData time) {
    return time.getMillisecond() * 1_000 + time.getNanoOfMillisecond() / 1_000;
  }

  private static long nanos(TimestampData time) {
    return time.getMillisecond() * 1_000_000 + time.getNanoOfMillisecond();
  }

  private long unscaled(DecimalData decimal) {
    if (decimal.scale() != scale || decimal.precision() > precision) {
      throw new IllegalArgumentException(
          "Cannot write a decimal(%d,%d) to a column of decimal(%d,%d)"
              .formatted(decimal.precision(), decimal.scale(), precision, scale));
    }
    return decimal.toUnscaledLong();
  }

  private static int widthOf(Type type) {
    return switch (type.typeId()) {
      case INTEGER, DATE -> Integer.BYTES;
      case DECIMAL ->
          ((Types.DecimalType) type).precision() <= MAX_DIGITS_IN_INT ? Integer.BYTES : Long.BYTES;
      default -> Long.BYTES;
    };
  }
}
