package io.tidewater.sinks.internal.index;

import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Encodes some columns of a row as bytes that are equal exactly when the values are, and that sort,
 * unsigned, as the values do. A null sorts lowest, and widening a column changes nothing. A table
 * stores the version that it was truncated at in this form, so it must not change. For use by one
 * thread.
 */
public final class KeyEncoder {
  private static final int NULL = 0;
  private static final int PRESENT = 1;
  private static final int ZERO = 0x80;

  private interface ValueEncoder {
    void encode(RowData row, int position);
  }

  private final int[] positions;
  private final ValueEncoder[] encoders;
  private byte[] buffer = new byte[64];
  private int length;

  public KeyEncoder(Schema schema, List<String> columns) {
    positions = new int[columns.size()];
    encoders = new ValueEncoder[columns.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = SinkLayout.position(schema, columns.get(i));
      encoders[i] = encoder(columns.get(i), schema.columns().get(positions[i]).type());
    }
  }

  /** Whether a column of this type can be encoded. */
  public static boolean takes(Type type) {
    return type.isPrimitiveType()
        && !EnumSet.of(Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY, Type.TypeID.UNKNOWN)
            .contains(type.typeId());
  }

  public boolean hasNull(RowData row) {
    for (int position : positions) {
      if (row.isNullAt(position)) {
        return true;
      }
    }
    return false;
  }

  public byte[] encode(RowData row) {
    length = 0;
    for (int i = 0; i < positions.length; i++) {
      if (row.isNullAt(positions[i])) {
        reserve(1);
        put(NULL);
      } else {
        encoders[i].encode(row, positions[i]);
      }
    }
    return Arrays.copyOf(buffer, length);
  }

  private ValueEncoder encoder(String column, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> (row, at) -> putNumber(row.getBoolean(at) ? 1 : 0);
      case INTEGER, DATE -> (row, at) -> putNumber(row.getInt(at));
      case LONG, TIME -> (row, at) -> putNumber(row.getLong(at));
      case FLOAT -> (row, at) -> putDouble(row.getFloat(at));
      case DOUBLE -> (row, at) -> putDouble(row.getDouble(at));
      case TIMESTAMP -> (row, at) -> putTimestamp(row.getTimestamp(at, 6), 1000);
      case TIMESTAMP_NANO -> (row, at) -> putTimestamp(row.getTimestamp(at, 9), 1);
      case STRING -> (row, at) -> putBytes(row.getString(at).toBytes());
      case UUID, FIXED, BINARY -> (row, at) -> putBytes(row.getBinary(at));
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield (row, at) -> putDecimal(row.getDecimal(at, decimal.precision(), decimal.scale()));
      }
      default ->
          throw new IllegalArgumentException(
              "Column %s is a %s, which cannot be part of a key or a version"
                  .formatted(column, type));
    };
  }

  /** A byte for the sign and the size, then the bytes that matter. */
  private void putNumber(long value) {
    int size = (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value) + 7) / 8;
    reserve(1 + size);
    put(value < 0 ? ZERO - 1 - size : ZERO + size);
    for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) {
      put((int) (value >> shift));
    }
  }

  private void putDouble(double value) {
    long bits = Double.doubleToLongBits(value);
    putNumber(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
  }

  /** Drops what the column cannot store, so that a row equals itself when it is read back. */
  private void putTimestamp(TimestampData value, int nanosInUnit) {
    putNumber(value.getMillisecond());
    putNumber(value.getNanoOfMillisecond() / nanosInUnit);
  }

  private void putDecimal(DecimalData value) {
    var unscaled = value.toBigDecimal().unscaledValue();
    putNumber(unscaled.shiftRight(Long.SIZE).longValue());
    putNumber(unscaled.longValue() ^ Long.MIN_VALUE);
  }

  /** Ends in two zeros, and escapes the value's own, so that (ab, c) differs from (a, bc). */
  private void putBytes(byte[] value) {
    reserve(3 + 2 * value.length);
    byte[] target = buffer;
    int at = length;
    target[at++] = PRESENT;
    for (byte next : value) {
      target[at++] = next;
      if (next == 0) {
        target[at++] = (byte) 0xFF;
      }
    }
    target[at++] = 0;
    target[at++] = 0;
    length = at;
  }

  private void put(int value) {
    buffer[length++] = (byte) value;
  }

  private void reserve(int bytes) {
    if (length + bytes > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (length + bytes));
    }
  }
}
