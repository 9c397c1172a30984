package io.tidewater.jobs.unchanged;

import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.iceberg.types.Type;

/**
 * Debezium has markers for {@code text[]} and {@code integer[]}, but none for {@code smallint[]},
 * {@code oid[]}, {@code inet[]} or arrays of enums, which give the same columns. Only the elements
 * can rule the second group out.
 */
final class UnmarkedArrays {
  /** The longest label of an enum. Addresses and ranges of times are shorter. */
  private static final int LONGEST_ELEMENT_BYTES = 63;

  private UnmarkedArrays() {}

  /** Whether a list of strings or integers could be of a type that has no marker. */
  static boolean mayInclude(ArrayData array, Type element) {
    return IntStream.range(0, array.size())
        .filter(i -> !array.isNullAt(i))
        .allMatch(
            i ->
                switch (element.typeId()) {
                  case STRING -> array.getString(i).toBytes().length <= LONGEST_ELEMENT_BYTES;
                  case INTEGER -> array.getInt(i) == (short) array.getInt(i);
                  case LONG -> array.getLong(i) >= Short.MIN_VALUE && array.getLong(i) < 1L << 32;
                  default -> true;
                });
  }
}
