package io.tidewater.streams.internal.flow;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * What a patch carries to the sink's writer, in case it is rejected there. It is never stored.
 *
 * @param countPrefix what the names of the job's counts begin with
 * @param source the record that the patch was decoded from
 */
public record PatchReceipt(String countPrefix, KafkaRecord source) {
  /** The bytes of a receipt. */
  public static byte[] of(KafkaRecord source, String countPrefix) {
    DataOutputSerializer out = new DataOutputSerializer(1024);
    try {
      out.writeUTF(countPrefix);
      new SideRecord(source, "").writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  /** Reads what {@link #of} wrote. */
  public static PatchReceipt read(byte[] receipt) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(receipt);
    return new PatchReceipt(in.readUTF(), SideRecord.readFrom(in).source());
  }
}
