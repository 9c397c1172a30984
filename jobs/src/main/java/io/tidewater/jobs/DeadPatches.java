package io.tidewater.jobs;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicWriter;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Rejections;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes dead letters of updates that lack a value which no earlier version has. Only the sink's
 * writers can tell, by when the ledger has counted them as accepted; so this moves them to the
 * other count.
 *
 * @param topic null if the records come from there
 */
record DeadPatches(@Nullable SideTopic topic) implements Rejections {
  /** What a patch carries in case it is rejected. */
  static byte[] receipt(KafkaRecord source, String countPrefix) {
    String reason =
        "the database left a large value out of this update as unchanged, and the table has no earlier version with it; set REPLICA IDENTITY FULL on the source table";
    DataOutputSerializer out = new DataOutputSerializer(1024);
    try {
      out.writeUTF(countPrefix);
      new SideRecord(source, reason).writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  @Override
  public Writer open() {
    return new Writer() {
      private @Nullable SideTopicWriter letters;
      private Advance.Sum advance = new Advance.Sum();

      @Override
      public void reject(byte[] receipt) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(receipt);
        String prefix = in.readUTF();
        advance.add(
            new Advance(
                Map.of(),
                List.of(),
                Map.of(prefix + Counts.ACCEPTED, -1L, prefix + Counts.DEAD, 1L),
                List.of()));
        if (topic != null) {
          letters = letters == null ? topic.newWriter() : letters;
          letters.write(SideRecord.readFrom(in));
        }
      }

      @Override
      public Advance flush() throws IOException {
        Map<Integer, Long> ends = letters == null ? Map.of() : letters.flush();
        if (topic != null && !ends.isEmpty()) {
          advance.add(Ledger.advanceOf(new Reading.SideEnds(topic.name(), topic.id(), ends)));
        }
        Advance total = advance.total();
        advance = new Advance.Sum();
        return total;
      }

      @Override
      public void close() {
        if (letters != null) {
          letters.close();
        }
      }
    };
  }
}
