package io.tidewater.sinks.internal.flink;

import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.StateFormat;
import io.tidewater.sinks.internal.state.WireFormat;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Gives Flink the sink's {@link StateFormat}. Unknown versions and leftover bytes fail. */
public record StateSerializer<T>(WireFormat.Writer<T> writer, WireFormat.Reader<T> reader)
    implements SimpleVersionedSerializer<T> {

  public static final StateSerializer<BatchPart> PART =
      new StateSerializer<>(StateFormat::writePart, StateFormat::readPart);
  public static final StateSerializer<Batch> BATCH =
      new StateSerializer<>(StateFormat::writeBatch, StateFormat::readBatch);
  public static final StateSerializer<Progress> PROGRESS =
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
