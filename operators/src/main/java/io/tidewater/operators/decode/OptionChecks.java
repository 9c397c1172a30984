package io.tidewater.operators.decode;

import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.Set;

/** Which options go with which types. */
final class OptionChecks {
  static final String BASE64 = "base64";
  static final String DIGITS = "digits";

  private static final Set<ColumnType> TIMESTAMPS =
      Set.of(Simple.TIMESTAMP, Simple.TIMESTAMPTZ, Simple.TIMESTAMP_NS, Simple.TIMESTAMPTZ_NS);
  private static final Set<ColumnType> NUMBERS =
      Set.of(Simple.INT, Simple.LONG, Simple.FLOAT, Simple.DOUBLE);

  private OptionChecks() {}

  /** Throws an {@link IllegalArgumentException} for an option that the type does not take. */
  static void check(ColumnType type, ColumnOptions options) {
    require(
        !type.isNested() || options.equals(ColumnOptions.NONE),
        "a struct, list or map takes no options; lift the field into a column with from");
    require(
        options.format() == null || isTemporal(type) || isNumber(type),
        "format is only for dates, times, timestamps and numbers");
    require(
        options.format() == null
            || !isNumber(type)
            || DIGITS.equals(options.format())
            || (type instanceof Decimal && BASE64.equals(options.format())),
        "the format of a number is digits, or for a decimal base64");
    require(
        options.unit() == null || isTemporal(type), "unit is only for dates, times and timestamps");
    require(options.unit() != Unit.DAYS || type != Simple.TIME, "a time cannot count days");
    require(options.zone() == null || isTimestamp(type), "zone is only for timestamps");
    require(
        (options.min() == null && options.max() == null) || isNumber(type) || isTemporal(type),
        "min and max are only for numbers, dates, times and timestamps");
    require(!options.tokenized() || type == Simple.STRING, "only a string can be tokenized");
  }

  static boolean isTimestamp(ColumnType type) {
    return TIMESTAMPS.contains(type);
  }

  static boolean isTemporal(ColumnType type) {
    return type == Simple.DATE || type == Simple.TIME || isTimestamp(type);
  }

  static boolean isNumber(ColumnType type) {
    return type instanceof Decimal || NUMBERS.contains(type);
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }
}
