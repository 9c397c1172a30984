package io.tidewater.operators.side;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.types.StringValue;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A source record in a side topic, with the reason why.
 *
 * @param judgedAt the watermark by which it was late, which tells the windows that lack it
 */
public record SideRecord(KafkaRecord source, String reason, long judgedAt) {

  /** For a record that the live job has put into no window: a dead letter, replayed or not. */
  public static final long NOT_JUDGED = Long.MAX_VALUE;

  /** A record that is not a late event. */
  public SideRecord(KafkaRecord source, String reason) {
    this(source, reason, NOT_JUDGED);
  }

  /** Writes it for another task of the same job. This is no format to keep. */
  public void writeTo(DataOutput out) throws IOException {
    out.writeUTF(source.topic());
    out.writeInt(source.partition());
    out.writeLong(source.offset());
    out.writeInt(source.epoch());
    out.writeLong(source.timestamp());
    writeBytes(source.key(), out);
    writeBytes(source.value(), out);
    out.writeUTF(source.memoryText());
    writeHeaders(source.headers(), out);
    StringValue.writeString(reason, out);
    out.writeLong(judgedAt);
  }

  /** Reads what {@link #writeTo} wrote. */
  public static SideRecord readFrom(DataInput in) throws IOException {
    return new SideRecord(
        new KafkaRecord(
            in.readUTF(),
            in.readInt(),
            in.readLong(),
            in.readInt(),
            in.readLong(),
            readBytes(in),
            readBytes(in),
            PartitionMemory.outOfTurn(in.readUTF()),
            readHeaders(in)),
        StringValue.readString(in),
        in.readLong());
  }

  static void writeHeaders(List<Header> headers, DataOutput out) throws IOException {
    out.writeInt(headers.size());
    for (Header header : headers) {
      writeBytes(header.key().getBytes(UTF_8), out);
      writeBytes(header.value(), out);
    }
  }

  static List<Header> readHeaders(DataInput in) throws IOException {
    List<Header> headers = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      headers.add(
          new RecordHeader(
              new String(Objects.requireNonNull(readBytes(in)), UTF_8), readBytes(in)));
    }
    return List.copyOf(headers);
  }

  static void writeBytes(byte @Nullable [] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      out.write(bytes);
    }
  }

  static byte @Nullable [] readBytes(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
