package io.tidewater.sinks.internal;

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
    Wire.writeText(batch.tableId(), out);
    out.writeLong(batch.checkpoint());
    Wire.writeText(batch.predecessor(), out);
    writeProgress(batch.progress(), out);
    Wire.writeList(batch.parts(), StateFormat::writePart, out);
  }

  public static Batch readBatch(DataInput in) throws IOException {
    return new Batch(
        Wire.readText(in),
        in.readLong(),
        Wire.readText(in),
        readProgress(in),
        Wire.readList(StateFormat::readPart, in));
  }

  public static void writeProgress(Progress progress, DataOutput out) throws IOException {
    Wire.writeMap(ProgressFormat.write(progress), Wire::writeText, out);
  }

  public static Progress readProgress(DataInput in) throws IOException {
    return ProgressFormat.read(Wire.readMap(Wire::readText, in));
  }

  public static void writePart(Part part, DataOutput out) throws IOException {
    Wire.writeText(part.attempt(), out);
    out.writeLong(part.number());
    Part.Bases bases = part.bases();
    out.writeBoolean(bases != null);
    if (bases != null) {
      writeMark(bases.rows(), out);
      writeMark(bases.tombstones(), out);
    }
    Wire.writeList(part.dataFiles(), Wire::writeText, out);
    Wire.writeList(part.tombstoneFiles(), Wire::writeText, out);
    Wire.writeMap(part.marks(), RoaringBitmap::serialize, out);
    Wire.writeText(part.truncatedAt(), out);
    out.writeLong(part.erasures());
    writeAdvance(part.advance(), out);
  }

  public static Part readPart(DataInput in) throws IOException {
    return new Part(
        Wire.readText(in),
        in.readLong(),
        in.readBoolean() ? new Part.Bases(readMark(in), readMark(in)) : null,
        Wire.readList(Wire::readText, in),
        Wire.readList(Wire::readText, in),
        Wire.readMap(StateFormat::readPositions, in),
        Wire.readText(in),
        in.readLong(),
        readAdvance(in));
  }

  public static void writeAdvance(Advance advance, DataOutput out) throws IOException {
    Wire.writeMap(advance.starts(), StateFormat::writeTopic, out);
    Wire.writeList(advance.ranges(), StateFormat::writeRange, out);
    Wire.writeMap(advance.counts(), (count, to) -> to.writeLong(count), out);
    Wire.writeList(advance.gaps(), StateFormat::writeRange, out);
    Wire.writeMap(advance.marks(), StateFormat::writeByPartition, out);
    Wire.writeMap(advance.notes(), Wire::writeText, out);
  }

  public static Advance readAdvance(DataInput in) throws IOException {
    return new Advance(
        Wire.readMap(StateFormat::readTopic, in),
        Wire.readList(StateFormat::readRange, in),
        Wire.readMap(DataInput::readLong, in),
        Wire.readList(StateFormat::readRange, in),
        Wire.readMap(StateFormat::readByPartition, in),
        Wire.readMap(Wire::readText, in));
  }

  private static void writeTopic(TopicPosition topic, DataOutput out) throws IOException {
    Wire.writeText(topic.id(), out);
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
    return new TopicPosition(Wire.readText(in), in.readInt(), readByPartition(in));
  }

  private static Map<Integer, Long> readByPartition(DataInput in) throws IOException {
    Map<Integer, Long> offsets = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      offsets.put(in.readInt(), in.readLong());
    }
    return offsets;
  }

  private static void writeRange(OffsetRange range, DataOutput out) throws IOException {
    Wire.writeText(range.topic(), out);
    out.writeInt(range.partition());
    out.writeLong(range.from());
    out.writeLong(range.to());
  }

  private static OffsetRange readRange(DataInput in) throws IOException {
    return new OffsetRange(Wire.readText(in), in.readInt(), in.readLong(), in.readLong());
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
