package io.tidewater.operators.decode;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A record as Kafka delivered it. Nobody may change its arrays.
 *
 * @param epoch rises whenever the topic's offsets stop being comparable with earlier ones
 * @param timestamp Kafka's timestamp in epoch milliseconds; negative if it has none
 * @param memory null to have the decoder remember the partition itself
 * @param headers in the record's order
 */
@SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every record.
public record KafkaRecord(
    String topic,
    int partition,
    long offset,
    int epoch,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    @Nullable PartitionMemory memory,
    List<Header> headers) {
  public static final String OLD_KEY_HEADER = "__debezium.oldkey";

  /** A record without headers. */
  public KafkaRecord(
      String topic,
      int partition,
      long offset,
      int epoch,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      @Nullable PartitionMemory memory) {
    this(topic, partition, offset, epoch, timestamp, key, value, memory, List.of());
  }

  /** A record for a decoder that gets its partition's records in their order. */
  public KafkaRecord(
      String topic,
      int partition,
      long offset,
      int epoch,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value) {
    this(topic, partition, offset, epoch, timestamp, key, value, null);
  }

  /** A record as Kafka's consumer gives it. */
  public static KafkaRecord of(
      ConsumerRecord<byte[], byte[]> fetched, int epoch, @Nullable PartitionMemory memory) {
    return new KafkaRecord(
        fetched.topic(),
        fetched.partition(),
        fetched.offset(),
        epoch,
        fetched.timestamp(),
        fetched.key(),
        fetched.value(),
        memory,
        List.of(fetched.headers().toArray()));
  }

  /** The same record, with this memory. */
  public KafkaRecord with(@Nullable PartitionMemory newMemory) {
    return new KafkaRecord(
        topic, partition, offset, epoch, timestamp, key, value, newMemory, headers);
  }

  /** The same record, with these headers. */
  public KafkaRecord withHeaders(List<Header> newHeaders) {
    return new KafkaRecord(
        topic, partition, offset, epoch, timestamp, key, value, memory, newHeaders);
  }

  /** The last header of this name, if there is one. */
  public @Nullable Header lastHeader(String name) {
    for (int i = headers.size() - 1; i >= 0; i--) {
      if (headers.get(i).key().equals(name)) {
        return headers.get(i);
      }
    }
    return null;
  }

  /** Whether it has Debezium's {@value #OLD_KEY_HEADER}, as the create of a change of key does. */
  public boolean changesKey() {
    return lastHeader(OLD_KEY_HEADER) != null;
  }

  /** The text of its memory; empty if it has none. */
  public String memoryText() {
    return memory == null ? "" : memory.known().text();
  }
}
