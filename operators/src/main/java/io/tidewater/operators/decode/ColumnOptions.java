package io.tidewater.operators.decode;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the values of a column are spelt, checked and stored. A struct, list or map has none.
 *
 * @param format for a date, time or timestamp, a pattern of Java's {@code DateTimeFormatter}; for a
 *     decimal, {@code base64}: its unscaled value as big-endian bytes, as Kafka Connect writes it;
 *     for any number, {@code digits}: text is never such bytes; for a variant, {@code json}: a
 *     string is the JSON text of the value
 * @param unit what a number in a date, time or timestamp column counts
 * @param zone the zone of a timestamp that is written without an offset
 * @param min the lowest value allowed, written as in a record but without unit or format
 * @param max the highest, likewise
 * @param allowed the only values allowed, likewise; empty to allow all
 * @param tokenized whether a string column holds a keyed hash in place of the value
 */
public record ColumnOptions(
    @Nullable String format,
    @Nullable Unit unit,
    @Nullable ZoneId zone,
    @Nullable String min,
    @Nullable String max,
    List<String> allowed,
    boolean tokenized)
    implements Serializable {
  /** The {@code format} of a decimal that is written as its unscaled bytes. */
  public static final String BASE64 = "base64";

  /** The {@code format} of a number whose text is never base64. */
  public static final String DIGITS = "digits";

  /** The {@code format} of a variant that is written as JSON inside a string. */
  public static final String JSON = "json";

  /** No options. */
  public static final ColumnOptions NONE =
      new ColumnOptions(null, null, null, null, null, List.of(), false);

  /** The same options, without {@code format} and {@code unit}. */
  public ColumnOptions withoutSpelling() {
    return new ColumnOptions(null, null, zone, min, max, allowed, tokenized);
  }

  /** What a number counts, since 1970 or since midnight. */
  public enum Unit {
    DAYS,
    SECONDS,
    MILLIS,
    MICROS,
    NANOS
  }
}
