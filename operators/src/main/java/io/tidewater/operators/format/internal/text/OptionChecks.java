package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;

/** Which options go with which types. */
final class OptionChecks {
  private OptionChecks() {}

  /** Throws an {@link IllegalArgumentException} for an option that the type does not take. */
  static void check(ColumnType type, ColumnOptions options) {
    if (type == Simple.VARIANT) {
      require(
          options.withoutSpelling().equals(ColumnOptions.NONE)
              && options.unit() == null
              && (options.format() == null || ColumnOptions.JSON.equals(options.format())),
          "a variant takes no option but the format json");
      return;
    }
    require(
        !type.isNested() || options.equals(ColumnOptions.NONE),
        "a struct, list or map takes no options; lift the field into a column with from");
    require(
        options.format() == null || type.isTemporal() || type.isNumber(),
        "format is only for dates, times, timestamps and numbers");
    require(
        options.format() == null
            || !type.isNumber()
            || ColumnOptions.DIGITS.equals(options.format())
            || (type instanceof Decimal && ColumnOptions.BASE64.equals(options.format())),
        "the format of a number is digits, or for a decimal base64");
    require(
        options.unit() == null || type.isTemporal(),
        "unit is only for dates, times and timestamps");
    require(options.unit() != Unit.DAYS || type != Simple.TIME, "a time cannot count days");
    require(options.zone() == null || type.isTimestamp(), "zone is only for timestamps");
    require(
        (options.min() == null && options.max() == null) || type.isNumber() || type.isTemporal(),
        "min and max are only for numbers, dates, times and timestamps");
    require(!options.tokenized() || type == Simple.STRING, "only a string can be tokenized");
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }
}
