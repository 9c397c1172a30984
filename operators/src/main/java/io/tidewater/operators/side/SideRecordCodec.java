package io.tidewater.operators.side;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.types.Codec;
import io.tidewater.operators.types.InFlightType;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/** Sends side records between operators. */
public record SideRecordCodec() implements Codec<SideRecord> {

  /** The type to declare for a stream of side records. */
  public static final TypeInformation<SideRecord> TYPE =
      new InFlightType<>(SideRecord.class, new SideRecordCodec());

  @Override
  public void write(SideRecord record, DataOutputView out) throws IOException {
    KafkaRecord source = record.source();
    out.writeUTF(source.topic());
    out.writeInt(source.partition());
    out.writeLong(source.offset());
    out.writeInt(source.epoch());
    out.writeLong(source.timestamp());
    writeBytes(source.key(), out);
    writeBytes(source.value(), out);
    StringValue.writeString(record.reason(), out);
  }

  @Override
  public SideRecord read(DataInputView in) throws IOException {
    return new SideRecord(
        new KafkaRecord(
            in.readUTF(),
            in.readInt(),
            in.readLong(),
            in.readInt(),
            in.readLong(),
            readBytes(in),
            readBytes(in)),
        StringValue.readString(in));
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
