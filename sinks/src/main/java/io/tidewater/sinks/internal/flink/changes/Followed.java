package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.changes.KnownFiles;
import io.tidewater.sinks.internal.changes.LoadedTimes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The state of a {@link StepSource}: its last step, and each table's files after it.
 *
 * @param digest of where the tables were then
 */
public record Followed(
    String build,
    int generation,
    long step,
    String digest,
    List<KnownFiles> files,
    LoadedTimes times)
    implements SourceSplit {
  /** See {@code docs/formats.md}. */
  public static final class Format implements SimpleVersionedSerializer<Followed> {
    private static final int VERSION = 1;

    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(Followed state) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(1024);
      out.writeUTF(state.build);
      out.writeInt(state.generation);
      out.writeLong(state.step);
      out.writeUTF(state.digest);
      state.times.write(out);
      out.writeInt(state.files.size());
      for (KnownFiles files : state.files) {
        files.write(out);
      }
      return out.getCopyOfBuffer();
    }

    @Override
    public Followed deserialize(int version, byte[] bytes) throws IOException {
      if (version != VERSION) {
        throw ConflictException.of(
            "Flink's state has format version %d, and this release reads only %d. Use the release that made it, or start without Flink state."
                .formatted(version, VERSION));
      }
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      Followed state =
          new Followed(
              in.readUTF(),
              in.readInt(),
              in.readLong(),
              in.readUTF(),
              new ArrayList<>(),
              LoadedTimes.read(in));
      for (int left = in.readInt(); left > 0; left--) {
        state.files.add(KnownFiles.read(in));
      }
      return state;
    }
  }

  @Override
  public String splitId() {
    return "tables";
  }
}
