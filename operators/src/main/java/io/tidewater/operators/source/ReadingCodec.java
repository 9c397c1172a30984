package io.tidewater.operators.source;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.types.Codec;
import io.tidewater.operators.types.InFlightType;
import io.tidewater.watermarks.TimeSummary;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/** Sends readings to an operator that is not chained to the source. */
record ReadingCodec(TypeSerializer<RowData> rows) implements Codec<Reading> {
  private static final int ROW = 0;
  private static final int DEAD = 1;
  private static final int IGNORED = 2;
  private static final int REPORT = 3;
  private static final int TIME = 4;
  private static final int SIDE_ENDS = 5;
  private static final List<Lateness> VERDICTS = List.of(Lateness.values());
  private static final MapSerializer<Integer, Long> OFFSETS =
      new MapSerializer<>(IntSerializer.INSTANCE, LongSerializer.INSTANCE);
  private static final ListSerializer<String> NAMES =
      new ListSerializer<>(StringSerializer.INSTANCE);

  static TypeInformation<Reading> readings(RowType rowType) {
    return new InFlightType<>(Reading.class, new ReadingCodec(new RowDataSerializer(rowType)));
  }

  @Override
  public Codec<Reading> duplicate() {
    return new ReadingCodec(rows.duplicate());
  }

  @Override
  public void write(Reading reading, DataOutputView out) throws IOException {
    if (reading instanceof Reading.Row row) {
      out.writeByte(ROW);
      rows.serialize(row.row(), out);
      out.writeLong(row.eventTime());
      writeRecord(row.source(), out);
      out.writeByte(VERDICTS.indexOf(row.lateness()));
      out.writeLong(row.judgedAt());
    } else if (reading instanceof Reading.Dead dead) {
      out.writeByte(DEAD);
      writeRecord(dead.record().source(), out);
      StringValue.writeString(dead.record().reason(), out);
    } else if (reading instanceof Reading.Ignored ignored) {
      out.writeByte(IGNORED);
      out.writeUTF(ignored.reason());
    } else if (reading instanceof Reading.Time time) {
      out.writeByte(TIME);
      StringValue.writeString(time.summary().heldBackBy(), out);
      NAMES.serialize(time.summary().idle(), out);
      out.writeUTF(time.summary().disorder());
    } else if (reading instanceof Reading.SideEnds side) {
      out.writeByte(SIDE_ENDS);
      out.writeUTF(side.topic());
      out.writeUTF(side.topicId());
      OFFSETS.serialize(side.ends(), out);
    } else {
      out.writeByte(REPORT);
      writeReport((Reading.Report) reading, out);
    }
  }

  @Override
  public Reading read(DataInputView in) throws IOException {
    int kind = in.readByte();
    return switch (kind) {
      case ROW ->
          new Reading.Row(
              rows.deserialize(in),
              in.readLong(),
              readRecord(in),
              VERDICTS.get(in.readByte()),
              in.readLong());
      case DEAD -> new Reading.Dead(new SideRecord(readRecord(in), StringValue.readString(in)));
      case IGNORED -> new Reading.Ignored(in.readUTF());
      case TIME ->
          new Reading.Time(
              new TimeSummary(StringValue.readString(in), NAMES.deserialize(in), in.readUTF()));
      case SIDE_ENDS -> new Reading.SideEnds(in.readUTF(), in.readUTF(), OFFSETS.deserialize(in));
      case REPORT -> readReport(in);
      default -> throw new IOException("Unknown kind of reading: " + kind);
    };
  }

  private static void writeReport(Reading.Report report, DataOutputView out) throws IOException {
    out.writeInt(report.starts().size());
    for (Map.Entry<String, TopicOffsets> start : report.starts().entrySet()) {
      out.writeUTF(start.getKey());
      out.writeUTF(start.getValue().id());
      out.writeInt(start.getValue().epoch());
      OFFSETS.serialize(start.getValue().offsets(), out);
    }
    out.writeUTF(report.topic());
    out.writeInt(report.partition());
    out.writeLong(report.from());
    out.writeLong(report.skippedTo());
    out.writeLong(report.to());
  }

  private static Reading.Report readReport(DataInputView in) throws IOException {
    Map<String, TopicOffsets> starts = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      starts.put(
          in.readUTF(), new TopicOffsets(in.readUTF(), in.readInt(), OFFSETS.deserialize(in)));
    }
    return new Reading.Report(
        starts, in.readUTF(), in.readInt(), in.readLong(), in.readLong(), in.readLong());
  }

  private static void writeRecord(KafkaRecord record, DataOutputView out) throws IOException {
    out.writeUTF(record.topic());
    out.writeInt(record.partition());
    out.writeLong(record.offset());
    out.writeInt(record.epoch());
    out.writeLong(record.timestamp());
    writeBytes(record.key(), out);
    writeBytes(record.value(), out);
  }

  private static KafkaRecord readRecord(DataInputView in) throws IOException {
    return new KafkaRecord(
        in.readUTF(),
        in.readInt(),
        in.readLong(),
        in.readInt(),
        in.readLong(),
        readBytes(in),
        readBytes(in));
  }

  private static void writeBytes(byte @Nullable [] bytes, DataOutputView out) throws IOException {
    out.writeInt(bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      out.write(bytes);
    }
  }

  private static byte @Nullable [] readBytes(DataInputView in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
