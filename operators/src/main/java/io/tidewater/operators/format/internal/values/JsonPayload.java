package io.tidewater.operators.format.internal.values;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A payload that is JSON text in UTF-8, not yet checked. Nobody may change the array. */
@SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every record.
public record JsonPayload(
    byte[] json, int start, int end, @Nullable ColumnType schema, @Nullable SourceFields written)
    implements Payload {
  /** Stands for a null Kafka value, in an encoding that can also write one out. */
  public static final JsonPayload NO_VALUE = of(new byte[] {'n', 'u', 'l', 'l'});

  /** A part of the bytes, which does not tell how its row was written. */
  public JsonPayload(byte[] json, int start, int end, @Nullable ColumnType schema) {
    this(json, start, end, schema, null);
  }

  /** All of the bytes, without a schema. */
  public static JsonPayload of(byte[] json) {
    return new JsonPayload(json, 0, json.length, null);
  }

  /** Whether JSON takes this byte for white space. */
  public static boolean isSpace(byte character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
  }

  /** The size in bytes. */
  public int length() {
    return end - start;
  }

  /** The text after its byte order mark, if it has one. */
  public JsonPayload withoutByteOrderMark() {
    boolean hasMark =
        length() >= 3
            && json[start] == (byte) 0xEF
            && json[start + 1] == (byte) 0xBB
            && json[start + 2] == (byte) 0xBF;
    return hasMark ? slice(start + 3, end) : this;
  }

  /** The text from its first token on, past a byte order mark and white space. */
  public JsonPayload trimStart() {
    int first = withoutByteOrderMark().start;
    while (first < end && isSpace(json[first])) {
      first++;
    }
    return first == start ? this : slice(first, end);
  }

  /** Whether it begins as an object or an array does. */
  public boolean startsNested() {
    int first = trimStart().start;
    return first < end && (json[first] == '{' || json[first] == '[');
  }

  /** Another range of the same array, with the same schema. */
  public JsonPayload slice(int from, int to) {
    return new JsonPayload(json, from, to, schema, written);
  }

  @Override
  public JsonPayload withSchema(@Nullable ColumnType schema, @Nullable SourceFields written) {
    return new JsonPayload(json, start, end, schema, written);
  }

  @Override
  public ByteBuffer toJson() {
    return ByteBuffer.wrap(json, start, length());
  }
}
