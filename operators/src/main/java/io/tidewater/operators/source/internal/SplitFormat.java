package io.tidewater.operators.source.internal;

import static io.tidewater.operators.kafka.LogTruncations.NO_LEADER_EPOCH;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * How splits are written into checkpoints and savepoints: one after another. Version 2 adds the
 * memory and the leader epoch to each.
 */
public final class SplitFormat {
  private static final int VERSION = 2;

  private SplitFormat() {}

  /** The enumerator's state. */
  public static final class Many implements SimpleVersionedSerializer<List<PartitionSplit>> {
    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(List<PartitionSplit> splits) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(128);
      out.writeInt(splits.size());
      for (PartitionSplit split : splits) {
        out.writeUTF(split.topic());
        out.writeUTF(split.topicId());
        out.writeInt(split.epoch());
        out.writeInt(split.partition());
        out.writeLong(split.offset());
        out.writeLong(split.highest());
        out.writeLong(split.watermark());
        out.writeUTF(split.memory());
        out.writeInt(split.leaderEpoch());
      }
      return out.getCopyOfBuffer();
    }

    @Override
    public List<PartitionSplit> deserialize(int version, byte[] bytes) throws IOException {
      if (version < 1 || version > VERSION) {
        throw new IOException(
            "The source's state has format version %d, and this release reads up to %d"
                .formatted(version, VERSION));
      }
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      List<PartitionSplit> splits = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        splits.add(
            new PartitionSplit(
                in.readUTF(),
                in.readUTF(),
                in.readInt(),
                in.readInt(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                version == 1 ? "" : in.readUTF(),
                version == 1 ? NO_LEADER_EPOCH : in.readInt()));
      }
      if (in.available() > 0) {
        throw new IOException("The source's state has " + in.available() + " bytes left over");
      }
      return splits;
    }
  }

  /** A reader's split, as a list of one. */
  public static final class One implements SimpleVersionedSerializer<PartitionSplit> {
    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(PartitionSplit split) throws IOException {
      return new Many().serialize(List.of(split));
    }

    @Override
    public PartitionSplit deserialize(int version, byte[] bytes) throws IOException {
      return new Many().deserialize(version, bytes).get(0);
    }
  }
}
