package io.tidewater.operators.internal.sample;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads a sample of a topic. */
public final class NearbyRecords {
  /** How many records on each side of an offset are read. */
  private static final int AROUND = 250;

  private static final long MAX_BYTES = 16 << 20;

  private NearbyRecords() {}

  /** The records nearest to that offset that are left, and the newest of some other partitions. */
  public static List<KafkaRecord> read(KafkaAccess kafka, String topic, int partition, long offset)
      throws IOException {
    List<KafkaRecord> records = new ArrayList<>();
    long[] bytes = {0};
    TopicReader.read(
        kafka,
        topic,
        (number, held) -> {
          if (number != partition) {
            long wanted = records.size() < 2 * AROUND ? AROUND : 0;
            return new TopicReader.Span(Math.max(held.from(), held.to() - wanted), held.to());
          }
          long from = Math.max(held.from(), Math.min(offset, held.to()) - AROUND);
          return new TopicReader.Span(from, Math.min(held.to(), from + 2 * AROUND));
        },
        record -> {
          if (bytes[0] < MAX_BYTES) {
            bytes[0] += Math.max(0, record.serializedValueSize());
            records.add(KafkaRecord.of(record, 0, null));
          }
        });
    return records;
  }
}
