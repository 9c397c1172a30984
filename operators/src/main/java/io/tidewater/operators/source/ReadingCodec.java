package io.tidewater.operators.source;

import io.tidewater.operators.side.SideRecordCodec;
import io.tidewater.operators.types.Codec;
import io.tidewater.operators.types.InFlightType;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Sends readings to an operator that is not chained to the source. */
record ReadingCodec(TypeSerializer<RowData> rows) implements Codec<Reading> {
  private static final int ROW = 0;
  private static final int DEAD = 1;
  private static final int REPORT = 2;
  private static final MapSerializer<Integer, Long> OFFSETS =
      new MapSerializer<>(IntSerializer.INSTANCE, LongSerializer.INSTANCE);
  private static final MapSerializer<String, Integer> COUNTS =
      new MapSerializer<>(StringSerializer.INSTANCE, IntSerializer.INSTANCE);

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
    } else if (reading instanceof Reading.Dead dead) {
      out.writeByte(DEAD);
      new SideRecordCodec().write(dead.record(), out);
    } else {
      out.writeByte(REPORT);
      writeReport((Reading.Report) reading, out);
    }
  }

  @Override
  public Reading read(DataInputView in) throws IOException {
    int kind = in.readByte();
    return switch (kind) {
      case ROW -> new Reading.Row(rows.deserialize(in));
      case DEAD -> new Reading.Dead(new SideRecordCodec().read(in));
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
    out.writeInt(report.rows());
    out.writeInt(report.dead());
    COUNTS.serialize(report.ignored(), out);
  }

  private static Reading.Report readReport(DataInputView in) throws IOException {
    Map<String, TopicOffsets> starts = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      starts.put(
          in.readUTF(), new TopicOffsets(in.readUTF(), in.readInt(), OFFSETS.deserialize(in)));
    }
    return new Reading.Report(
        starts,
        in.readUTF(),
        in.readInt(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readInt(),
        in.readInt(),
        COUNTS.deserialize(in));
  }
}
