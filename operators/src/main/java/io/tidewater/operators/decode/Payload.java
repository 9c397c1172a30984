package io.tidewater.operators.decode;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The values in a Kafka key or value, or in a part of one, once its {@link Encoding} has been read.
 * JSON without a schema stays as its text, and every other encoding gives typed values. Only
 * Tidewater's own encodings implement this interface. A payload never changes.
 */
public interface Payload {
  /**
   * The type of the whole payload, if the record carries a schema. Values may be out of their
   * type's range. Decoders cache by identity, so one schema should always be the same instance.
   */
  @Nullable ColumnType schema();

  /** The fields of the row, or of an envelope's row, if a whole record's schema tells them. */
  @Nullable SourceFields written();

  /** The same values, described by another schema. */
  Payload withSchema(@Nullable ColumnType schema, @Nullable SourceFields written);

  /** The values as JSON in UTF-8, to show or compare them. Nobody may change the bytes. */
  ByteBuffer toJson();
}
