package io.tidewater.operators.source;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.internal.types.Codec;
import io.tidewater.operators.internal.types.InFlightType;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.watermarks.TimeSummary;
import java.io.IOException;
import java.util.ArrayList;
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
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.StringValue;

/** Sends readings to an operator that is not chained to the source. */
record ReadingCodec(TypeSerializer<RowData> rows) implements Codec<Reading> {
  private static final int ROW = 0;
  private static final int DEAD = 1;
  private static final int IGNORED = 2;
  private static final int REPORT = 3;
  private static final int TIME = 4;
  private static final int SIDE_ENDS = 5;
  private static final int TRUNCATE = 6;
  private static final int PASSED = 7;
  private static final int ROWS = 8;
  private static final ListSerializer<Integer> POSITIONS =
      new ListSerializer<>(IntSerializer.INSTANCE);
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
      writeRow(row.decoded(), out);
      writeSource(row, out);
    } else if (reading instanceof Reading.Rows several) {
      out.writeByte(ROWS);
      out.writeInt(several.decoded().size());
      for (Decoded.Row row : several.decoded()) {
        writeRow(row, out);
      }
      writeSource(several.earliest(), out);
    } else if (reading instanceof Reading.Truncate truncate) {
      out.writeByte(TRUNCATE);
      rows.serialize(truncate.version(), out);
    } else if (reading instanceof Reading.Dead dead) {
      out.writeByte(DEAD);
      dead.record().writeTo(out);
    } else if (reading instanceof Reading.Ignored ignored) {
      out.writeByte(IGNORED);
      out.writeUTF(ignored.reason());
    } else if (reading instanceof Reading.Passed passed) {
      out.writeByte(PASSED);
      out.writeUTF(passed.reason());
      out.writeInt(passed.count());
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
      case ROW -> withSource(readRow(in), in);
      case ROWS -> readRows(in);
      case TRUNCATE -> new Reading.Truncate(rows.deserialize(in));
      case DEAD -> new Reading.Dead(SideRecord.readFrom(in));
      case IGNORED -> new Reading.Ignored(in.readUTF());
      case PASSED -> new Reading.Passed(in.readUTF(), in.readInt());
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
    out.writeUTF(report.memory());
    out.writeInt(report.leaderEpoch());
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
        in.readUTF(),
        in.readInt());
  }

  private void writeRow(Decoded.Row row, DataOutputView out) throws IOException {
    out.writeInt(row.schema());
    if (row.schema() == Decoded.DECLARED_SCHEMA) {
      rows.serialize(row.row(), out);
    } else {
      out.writeInt(row.row().getArity());
      new BinaryRowDataSerializer(row.row().getArity()).serialize((BinaryRowData) row.row(), out);
    }
    out.writeLong(row.eventTime());
    POSITIONS.serialize(row.unchanged(), out);
    out.writeBoolean(row.hasMisfit());
    POSITIONS.serialize(row.absent(), out);
  }

  private static void writeSource(Reading.Row reading, DataOutputView out) throws IOException {
    new SideRecord(reading.source(), "", reading.judgedAt()).writeTo(out);
    out.writeByte(VERDICTS.indexOf(reading.lateness()));
  }

  private Reading.Rows readRows(DataInputView in) throws IOException {
    List<Decoded.Row> decoded = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      decoded.add(readRow(in));
    }
    Reading.Row first = withSource(decoded.get(0), in);
    return new Reading.Rows(decoded, first.source(), first.lateness(), first.judgedAt());
  }

  private Decoded.Row readRow(DataInputView in) throws IOException {
    int schema = in.readInt();
    RowData row =
        schema == Decoded.DECLARED_SCHEMA
            ? rows.deserialize(in)
            : new BinaryRowDataSerializer(in.readInt()).deserialize(in);
    return new Decoded.Row(
        row,
        in.readLong(),
        schema,
        POSITIONS.deserialize(in),
        in.readBoolean(),
        POSITIONS.deserialize(in));
  }

  private static Reading.Row withSource(Decoded.Row decoded, DataInputView in) throws IOException {
    SideRecord record = SideRecord.readFrom(in);
    return new Reading.Row(
        decoded, record.source(), VERDICTS.get(in.readByte()), record.judgedAt());
  }
}
