package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.LimitException.Limit;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects one {@link TypedPayload}. It keeps a cheap upper bound of the values' size as JSON, and
 * measures the true size only once that bound passes the limit.
 */
public final class TypedPayloadBuilder implements ValueWriter {
  private static final int FIRST_CAPACITY = 48;

  /** A null or a bracket, with a comma. */
  private static final int MAX_TOKEN_BYTES = 5;

  private final int maxJsonBytes;
  private Object[] items = new Object[FIRST_CAPACITY];
  private int size;
  private int depth;
  private long jsonBytesBound;
  private @Nullable JsonTextWriter measure;
  private int measuredItems;

  /** For a whole key or value. */
  public TypedPayloadBuilder() {
    this(RecordLimits.RECORD_BYTES);
  }

  /** For values that may take at most this many bytes as JSON. */
  public TypedPayloadBuilder(int maxJsonBytes) {
    this.maxJsonBytes = maxJsonBytes;
  }

  @Override
  public void startObject() throws IOException {
    Limit.DEPTH.require(++depth);
    add(JsonToken.START_OBJECT, MAX_TOKEN_BYTES);
  }

  @Override
  public void name(String name) throws IOException {
    add(name, JsonTextWriter.maxQuotedBytes(name.length()) + 1);
  }

  @Override
  public void endObject() throws IOException {
    depth--;
    add(JsonToken.END_OBJECT, MAX_TOKEN_BYTES);
  }

  @Override
  public void startArray() throws IOException {
    Limit.DEPTH.require(++depth);
    add(JsonToken.START_ARRAY, MAX_TOKEN_BYTES);
  }

  @Override
  public void endArray() throws IOException {
    depth--;
    add(JsonToken.END_ARRAY, MAX_TOKEN_BYTES);
  }

  @Override
  public void value(TypedValue value) throws IOException {
    add(value, value.maxJsonBytes() + 1);
  }

  @Override
  public void nullValue() throws IOException {
    add(JsonToken.VALUE_NULL, MAX_TOKEN_BYTES);
  }

  /** The exact size as JSON of the values so far. This prints those that are not yet measured. */
  public int jsonBytes() throws IOException {
    if (measure == null) {
      measure = new JsonTextWriter(maxJsonBytes);
    }
    new TypedPayload(items, measuredItems, size, null, null).writeTo(measure);
    measuredItems = size;
    return measure.size();
  }

  /** The finished payload, which is one whole value. */
  public TypedPayload build(@Nullable ColumnType schema, @Nullable SourceFields written) {
    return new TypedPayload(items, 0, size, schema, written);
  }

  private void add(Object item, long maxBytes) throws IOException {
    Limit.TOKENS.require(size + 1L);
    if (size == items.length) {
      items = Arrays.copyOf(items, 3 * size);
    }
    items[size++] = item;
    jsonBytesBound += maxBytes;
    if (jsonBytesBound > maxJsonBytes) {
      jsonBytesBound = jsonBytes();
    }
  }
}
