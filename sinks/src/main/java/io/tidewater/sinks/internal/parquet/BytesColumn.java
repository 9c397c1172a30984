package io.tidewater.sinks.internal.parquet;

import java.util.Arrays;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.types.Type;

/** A column of strings or of binary values. In plain form, each follows its length. */
final class BytesColumn extends PagedColumn {
  private static final int SHORT_LENGTH_SHIFT = 56;
  private static final int SHORT_LENGTH_MASK = 0x7F;

  private final boolean isString;

  BytesColumn(Source source) {
    super(source, ChunkDictionary.ANY_WIDTH);
    this.isString = source.field().type().typeId() == Type.TypeID.STRING;
  }

  @Override
  void put(RowData row) {
    if (BinaryRowData.LITTLE_ENDIAN && row instanceof BinaryRowData binary) {
      copyFrom(binary);
    } else {
      byte[] value = isString ? row.getString(position).toBytes() : row.getBinary(position);
      values.put(value.length, Integer.BYTES);
      values.put(value, 0, value.length);
    }
  }

  @Override
  void bound(Statistics<?> statistics) {
    int lowest = 0;
    int highest = 0;
    for (int at = endOf(0); at < values.size(); at = endOf(at)) {
      if (compare(at, lowest) < 0) {
        lowest = at;
      } else if (compare(at, highest) > 0) {
        highest = at;
      }
    }
    statistics.updateStats(copyOf(lowest));
    if (highest != lowest) {
      statistics.updateStats(copyOf(highest));
    }
  }

  /**
   * Flink's field is an offset over a length. If its top bit is set, it is a length over a value of
   * up to seven bytes.
   */
  private void copyFrom(BinaryRowData row) {
    long field = row.getLong(position);
    if (field < 0) {
      int length = (int) (field >>> SHORT_LENGTH_SHIFT) & SHORT_LENGTH_MASK;
      values.put(length, Integer.BYTES);
      values.put(field, length);
    } else {
      int length = (int) field;
      values.put(length, Integer.BYTES);
      int at = values.extend(length);
      int from = row.getOffset() + (int) (field >>> Integer.SIZE);
      BinarySegmentUtils.copyToBytes(row.getSegments(), from, values.array(), at, length);
    }
  }

  private int compare(int one, int other) {
    byte[] bytes = values.array();
    return Arrays.compareUnsigned(
        bytes, one + Integer.BYTES, endOf(one), bytes, other + Integer.BYTES, endOf(other));
  }

  private Binary copyOf(int at) {
    return Binary.fromConstantByteArray(
        Arrays.copyOfRange(values.array(), at + Integer.BYTES, endOf(at)));
  }

  private int endOf(int at) {
    return at + Integer.BYTES + values.intAt(at);
  }
}
