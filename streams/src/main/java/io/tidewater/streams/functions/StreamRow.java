package io.tidewater.streams.functions;

import io.tidewater.operators.decode.BadValueException;

/**
 * A row as the earlier steps have left it, with the {@code _kafka_} columns.
 *
 * <table>
 *   <caption>The Java class of each column type</caption>
 *   <tr><th>Type<th>Class
 *   <tr><td>boolean, int, long, float, double, string<td>The class of that name, or Integer
 *   <tr><td>decimal<td>BigDecimal
 *   <tr><td>date, time, timestamp<td>LocalDate, LocalTime, LocalDateTime
 *   <tr><td>timestamptz<td>Instant
 *   <tr><td>uuid<td>UUID
 *   <tr><td>binary, fixed<td>byte[]
 *   <tr><td>list, map<td>List, Map
 *   <tr><td>struct<td>A Map by field name
 *   <tr><td>variant<td>Flink's Variant
 * </table>
 */
public interface StreamRow {
  /** Whether the column has no value. */
  boolean isNull(String column);

  /**
   * The column's value.
   *
   * @throws BadValueException if it is null, which makes the record a dead letter
   * @throws IllegalArgumentException if there is no such column, or it has another class
   */
  <T> T get(String column, Class<T> type) throws BadValueException;

  /** The value of a string column, which must not be null. */
  default String getString(String column) throws BadValueException {
    return get(column, String.class);
  }

  /** The value of a long column, which must not be null. */
  default long getLong(String column) throws BadValueException {
    return get(column, Long.class);
  }

  /** The value of a double column, which must not be null. */
  default double getDouble(String column) throws BadValueException {
    return get(column, Double.class);
  }
}
