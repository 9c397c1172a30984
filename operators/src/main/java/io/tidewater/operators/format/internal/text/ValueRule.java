package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** A column's {@code min}, {@code max} and {@code allowed}. */
public final class ValueRule {
  private final ColumnOptions options;
  private final boolean showsValue;
  private final @Nullable Object min;
  private final @Nullable Object max;
  private final Set<Object> allowed = new HashSet<>();

  /** Refuses, with an {@link IllegalArgumentException}, values that are not of the type. */
  public ValueRule(Column column) {
    ColumnType type = column.type();
    this.options = column.options();
    // A row holds the others in a form that would mean nothing to the reader.
    this.showsValue = type == Simple.STRING || type.isNumber();
    TextParser parser = TextParser.of(type, options.withoutSpelling());
    this.min = options.min() == null ? null : parse(parser, "min", options.min());
    this.max = options.max() == null ? null : parse(parser, "max", options.max());
    options.allowed().forEach(text -> allowed.add(parse(parser, "allowed", text)));
    if (min != null && max != null && !inOrder(min, max)) {
      throw new IllegalArgumentException("min is above max");
    }
  }

  public static boolean isSetIn(ColumnOptions options) {
    return options.min() != null || options.max() != null || !options.allowed().isEmpty();
  }

  public void check(Object value) throws BadValueException {
    if (min != null && !inOrder(min, value)) {
      throw broken(value, " is not at least min (" + options.min() + ")");
    }
    if (max != null && !inOrder(value, max)) {
      throw broken(value, " is not at most max (" + options.max() + ")");
    }
    if (!allowed.isEmpty() && !allowed.contains(comparable(value))) {
      throw broken(value, " is not among the allowed values");
    }
  }

  private BadValueException broken(Object value, String rule) {
    return new BadValueException(
        (showsValue ? Excerpts.quote(value.toString()) : "it") + rule, "it" + rule);
  }

  /** NaN is in order with nothing. */
  private static boolean inOrder(Object low, Object high) {
    if (low instanceof DecimalData decimal) {
      return decimal.compareTo((DecimalData) high) <= 0;
    }
    if (low instanceof TimestampData time) {
      return time.compareTo((TimestampData) high) <= 0;
    }
    return (low instanceof Float || low instanceof Double)
        ? ((Number) low).doubleValue() <= ((Number) high).doubleValue()
        : ((Number) low).longValue() <= ((Number) high).longValue();
  }

  private static Object comparable(Object value) {
    if (value instanceof Float || value instanceof Double) {
      // Adding zero takes the sign off a negative zero.
      return ((Number) value).doubleValue() + 0.0;
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  private static Object parse(TextParser parser, String option, String text) {
    try {
      return comparable(parser.parse(text));
    } catch (BadValueException e) {
      throw new IllegalArgumentException(
          option + " must be " + parser.expected() + ", not " + Excerpts.quote(text), e);
    }
  }
}
