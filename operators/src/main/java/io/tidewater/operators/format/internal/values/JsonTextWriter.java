package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import io.tidewater.operators.format.internal.values.LimitException.Limit;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Prints values as JSON. A column gets such text only where its type has no other form, as for a
 * recursive Avro record.
 */
public final class JsonTextWriter implements ValueWriter {
  private static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          // The default keeps buffers on the thread, which can outlive the job.
          .recyclerPool(JsonRecyclerPools.newConcurrentDequePool())
          .build();

  private static final int LONGEST_ESCAPE = 6;

  private final ByteArrayOutputStream text = new ByteArrayOutputStream();
  private final JsonGenerator out;

  /** For text of at most this many bytes. */
  public JsonTextWriter(int maxBytes) throws IOException {
    this.out = FACTORY.createGenerator(new LimitedStream(text, maxBytes));
  }

  /** The most bytes that a string of so many characters or bytes takes, with its quotes. */
  static long maxQuotedBytes(int length) {
    return (long) LONGEST_ESCAPE * length + 2;
  }

  @Override
  public void startObject() throws IOException {
    requireLevel();
    out.writeStartObject();
  }

  @Override
  public void name(String name) throws IOException {
    out.writeFieldName(name);
  }

  @Override
  public void endObject() throws IOException {
    out.writeEndObject();
  }

  @Override
  public void startArray() throws IOException {
    requireLevel();
    out.writeStartArray();
  }

  @Override
  public void endArray() throws IOException {
    out.writeEndArray();
  }

  @Override
  public void value(TypedValue value) throws IOException {
    if (value instanceof StringValue string) {
      out.writeUTF8String(string.utf8(), 0, string.utf8().length);
    } else if (value.token() == JsonToken.VALUE_STRING) {
      out.writeString(value.text());
    } else {
      out.writeRawValue(value.text());
    }
  }

  @Override
  public void nullValue() throws IOException {
    out.writeNull();
  }

  /** The text in UTF-8. Nothing may be written afterwards. */
  public byte[] finish() throws IOException {
    out.close();
    return text.toByteArray();
  }

  /** The bytes so far. */
  int size() throws IOException {
    out.flush();
    return text.size();
  }

  private void requireLevel() throws LimitException {
    Limit.DEPTH.require(out.getOutputContext().getNestingDepth() + 1L);
  }

  private static final class LimitedStream extends OutputStream {
    private final ByteArrayOutputStream target;
    private final int maxBytes;

    LimitedStream(ByteArrayOutputStream target, int maxBytes) {
      this.target = target;
      this.maxBytes = maxBytes;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
      if (length > maxBytes - target.size()) {
        throw new TooLargeException();
      }
      target.write(bytes, start, length);
    }
  }
}
