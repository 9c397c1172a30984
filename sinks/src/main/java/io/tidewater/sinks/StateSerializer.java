package io.tidewater.sinks;

import io.tidewater.sinks.internal.Batch;
import io.tidewater.sinks.internal.Part;
import io.tidewater.sinks.internal.StateFormat;
import io.tidewater.sinks.internal.Wire;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Gives Flink the sink's {@link StateFormat}. Unknown versions and leftover bytes fail. */
record StateSerializer<T>(Wire.Writer<T> writer, Wire.Reader<T> reader)
    implements SimpleVersionedSerializer<T> {

  static final StateSerializer<Part> PART =
      new StateSerializer<>(StateFormat::writePart, StateFormat::readPart);
  static final StateSerializer<Batch> BATCH =
      new StateSerializer<>(StateFormat::writeBatch, StateFormat::readBatch);
  static final StateSerializer<Progress> PROGRESS =
      new StateSerializer<>(StateFormat::writeProgress, StateFormat::readProgress);

  @Override
  public int getVersion() {
    return StateFormat.VERSION;
  }

  @Override
  public byte[] serialize(T value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1024);
    writer.write(value, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version != StateFormat.VERSION) {
      throw new IOException(
          "The sink's state has format version %d, and this release reads only %d"
              .formatted(version, StateFormat.VERSION));
    }
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    T value = reader.read(in);
    if (in.available() > 0) {
      throw new IOException("The sink's state has " + in.available() + " bytes left over");
    }
    return value;
  }
}
