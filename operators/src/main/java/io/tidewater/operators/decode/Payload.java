package io.tidewater.operators.decode;

import org.jspecify.annotations.Nullable;

/**
 * A Kafka key or value, or part of one, as JSON in UTF-8. Nobody may change the array.
 *
 * @param schema the value's type if the record carries one. Its values are then spelt as a column
 *     without options reads them, and may be out of their type's range. Decoders cache by identity,
 *     so one schema should always be the same instance
 * @param written the fields of the row, or of an envelope's row, if a whole record's schema tells
 */
@SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every record.
public record Payload(
    byte[] json, int start, int end, @Nullable ColumnType schema, @Nullable SourceFields written) {
  /** A payload that does not tell how its row was written. */
  public Payload(byte[] json, int start, int end, @Nullable ColumnType schema) {
    this(json, start, end, schema, null);
  }

  /** All of the bytes, without a schema. */
  public static Payload of(byte[] json) {
    return new Payload(json, 0, json.length, null);
  }
}
