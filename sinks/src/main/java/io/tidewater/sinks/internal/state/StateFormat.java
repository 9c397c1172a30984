package io.tidewater.sinks.internal.state;

import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** How the sink's values are written into checkpoints and savepoints. */
public final class StateFormat {

  /** Raise this with any change below, and go on reading the older versions. */
  public static final int VERSION = 1;

  private StateFormat() {}

  public static void writeBatch(Batch batch, DataOutput out) throws IOException {
    WireFormat.writeText(batch.tableId(), out);
    out.writeLong(batch.checkpoint());
    WireFormat.writeText(batch.predecessor(), out);
    writeProgress(batch.progress(), out);
    WireFormat.writeList(batch.parts(), StateFormat::writePart, out);
  }

  public static Batch readBatch(DataInput in) throws IOException {
    return new Batch(
        WireFormat.readText(in),
        in.readLong(),
        WireFormat.readText(in),
        readProgress(in),
        WireFormat.readList(StateFormat::readPart, in));
  }

  public static void writeProgress(Progress progress, DataOutput out) throws IOException {
    WireFormat.writeMap(ProgressFormat.write(progress), WireFormat::writeText, out);
  }

  public static Progress readProgress(DataInput in) throws IOException {
    return ProgressFormat.read(WireFormat.readMap(WireFormat::readText, in));
  }

  public static void writePart(BatchPart part, DataOutput out) throws IOException {
    WireFormat.writeText(part.attempt(), out);
    out.writeLong(part.number());
    BatchPart.Bases bases = part.bases();
    out.writeBoolean(bases != null);
    if (bases != null) {
      writeMark(bases.rows(), out);
      writeMark(bases.tombstones(), out);
    }
    WireFormat.writeList(part.dataFiles(), WireFormat::writeText, out);
    WireFormat.writeList(part.tombstoneFiles(), WireFormat::writeText, out);
    WireFormat.writeMap(part.marks(), RoaringBitmap::serialize, out);
    WireFormat.writeText(part.truncatedAt(), out);
    out.writeLong(part.erasures());
    writeAdvance(part.advance(), out);
  }

  public static BatchPart readPart(DataInput in) throws IOException {
    return new BatchPart(
        WireFormat.readText(in),
        in.readLong(),
        in.readBoolean() ? new BatchPart.Bases(readMark(in), readMark(in)) : null,
        WireFormat.readList(WireFormat::readText, in),
        WireFormat.readList(WireFormat::readText, in),
        WireFormat.readMap(StateFormat::readPositions, in),
        WireFormat.readText(in),
        in.readLong(),
        readAdvance(in));
  }

  public static void writeAdvance(Advance advance, DataOutput out) throws IOException {
    WireFormat.writeMap(advance.starts(), StateFormat::writeTopic, out);
    WireFormat.writeList(advance.ranges(), StateFormat::writeRange, out);
    WireFormat.writeMap(advance.counts(), (count, to) -> to.writeLong(count), out);
    WireFormat.writeList(advance.gaps(), StateFormat::writeRange, out);
    WireFormat.writeMap(advance.marks(), StateFormat::writeByPartition, out);
    WireFormat.writeMap(advance.notes(), WireFormat::writeText, out);
  }

  public static Advance readAdvance(DataInput in) throws IOException {
    return new Advance(
        WireFormat.readMap(StateFormat::readTopic, in),
        WireFormat.readList(StateFormat::readRange, in),
        WireFormat.readMap(DataInput::readLong, in),
        WireFormat.readList(StateFormat::readRange, in),
        WireFormat.readMap(StateFormat::readByPartition, in),
        WireFormat.readMap(WireFormat::readText, in));
  }

  private static void writeTopic(TopicPosition topic, DataOutput out) throws IOException {
    WireFormat.writeText(topic.id(), out);
    out.writeInt(topic.epoch());
    writeByPartition(topic.offsets(), out);
  }

  private static void writeByPartition(Map<Integer, Long> values, DataOutput out)
      throws IOException {
    out.writeInt(values.size());
    for (Map.Entry<Integer, Long> entry : values.entrySet()) {
      out.writeInt(entry.getKey());
      out.writeLong(entry.getValue());
    }
  }

  private static TopicPosition readTopic(DataInput in) throws IOException {
    return new TopicPosition(WireFormat.readText(in), in.readInt(), readByPartition(in));
  }

  private static Map<Integer, Long> readByPartition(DataInput in) throws IOException {
    Map<Integer, Long> offsets = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      offsets.put(in.readInt(), in.readLong());
    }
    return offsets;
  }

  private static void writeRange(OffsetRange range, DataOutput out) throws IOException {
    WireFormat.writeText(range.topic(), out);
    out.writeInt(range.partition());
    out.writeLong(range.from());
    out.writeLong(range.to());
  }

  private static OffsetRange readRange(DataInput in) throws IOException {
    return new OffsetRange(WireFormat.readText(in), in.readInt(), in.readLong(), in.readLong());
  }

  private static void writeMark(SnapshotMark mark, DataOutput out) throws IOException {
    out.writeLong(mark.id());
    out.writeLong(mark.sequence());
  }

  private static SnapshotMark readMark(DataInput in) throws IOException {
    return new SnapshotMark(in.readLong(), in.readLong());
  }

  private static RoaringBitmap readPositions(DataInput in) throws IOException {
    RoaringBitmap positions = new RoaringBitmap();
    positions.deserialize(in);
    return positions;
  }
}
