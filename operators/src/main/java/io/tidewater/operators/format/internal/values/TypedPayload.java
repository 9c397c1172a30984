package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A payload of typed values, in one flat array. An item is a {@link TypedValue}, a field's name as
 * a {@code String}, or the {@code JsonToken} of a null or of the start or end of an object or
 * array. A part of the payload, such as a change's row, is a range of the same array.
 */
public final class TypedPayload implements Payload {
  private final Object[] items;
  private final int start;
  private final int end;
  private final @Nullable ColumnType schema;
  private final @Nullable SourceFields written;

  TypedPayload(
      Object[] items,
      int start,
      int end,
      @Nullable ColumnType schema,
      @Nullable SourceFields written) {
    this.items = items;
    this.start = start;
    this.end = end;
    this.schema = schema;
    this.written = written;
  }

  /** A cursor before the first token. */
  public ValueCursor open() {
    return new TypedCursor(items, start);
  }

  @Override
  public @Nullable ColumnType schema() {
    return schema;
  }

  @Override
  public @Nullable SourceFields written() {
    return written;
  }

  @Override
  public TypedPayload withSchema(@Nullable ColumnType schema, @Nullable SourceFields written) {
    return new TypedPayload(items, start, end, schema, written);
  }

  @Override
  public ByteBuffer toJson() {
    try {
      JsonTextWriter text = new JsonTextWriter(Integer.MAX_VALUE);
      writeTo(text);
      return ByteBuffer.wrap(text.finish());
    } catch (IOException e) {
      throw new UncheckedIOException("A payload's builder has checked the limits", e);
    }
  }

  void writeTo(ValueWriter out) throws IOException {
    for (int i = start; i < end; i++) {
      Object item = items[i];
      if (item instanceof TypedValue value) {
        out.value(value);
      } else if (item instanceof String name) {
        out.name(name);
      } else {
        switch ((JsonToken) item) {
          case START_OBJECT -> out.startObject();
          case END_OBJECT -> out.endObject();
          case START_ARRAY -> out.startArray();
          case END_ARRAY -> out.endArray();
          default -> out.nullValue();
        }
      }
    }
  }
}
