package io.tidewater.operators.format.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.avro.CompiledSchema.Copier;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The JSON of one value, within the limits on size and nesting. */
final class JsonBuffer extends OutputStream {
  private static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          // The default keeps buffers on the thread, which can outlive the job.
          .recyclerPool(JsonRecyclerPools.newConcurrentDequePool())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(RecordLimits.DEPTH).build())
          .build();

  /** A few bytes of Avro can stand for any amount of JSON. */
  static final class FullException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final boolean forString;
  private byte[] bytes = {};
  private int size;

  private JsonBuffer(boolean forString) {
    this.forString = forString;
  }

  static JsonBuffer of(Copier value, AvroDatum in) throws IOException, BadValueException {
    return new JsonBuffer(false).fill(value, in);
  }

  /** Writes the value's JSON as a string, unless it is already part of such a string. */
  static Copier asString(Copier value) {
    return (in, out) -> {
      if (out.getOutputTarget() instanceof JsonBuffer target && target.forString) {
        value.copy(in, out);
      } else {
        JsonBuffer text = new JsonBuffer(true).fill(value, in);
        out.writeUTF8String(text.bytes, 0, text.size);
      }
    };
  }

  Payload toPayload(ColumnType type, @Nullable SourceFields written) {
    return new Payload(bytes, 0, size, type, written);
  }

  /** The text of a value that is not nested, without quotes. */
  @Nullable String scalarText() throws IOException {
    try (JsonParser parser = FACTORY.createParser(bytes, 0, size)) {
      return parser.nextToken() == JsonToken.VALUE_NULL ? null : parser.getText();
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] more, int start, int length) throws IOException {
    if (length > RecordLimits.RECORD_BYTES - size) {
      throw new FullException();
    }
    if (size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.min(2 * size + length, RecordLimits.RECORD_BYTES));
    }
    System.arraycopy(more, start, bytes, size, length);
    size += length;
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, UTF_8);
  }

  private JsonBuffer fill(Copier value, AvroDatum in) throws IOException, BadValueException {
    try (JsonGenerator out = FACTORY.createGenerator(this)) {
      value.copy(in, out);
    }
    return this;
  }
}
