package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.side.internal.SideConsumer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads stretches of partitions, out of a job's turn. It connects at the first call. */
final class LogReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  interface Visitor {
    void visit(ConsumerRecord<byte[], byte[]> record) throws UnavailableException;
  }

  private final ChangeTopics topics;
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;

  LogReader(ChangeTopics topics) {
    this.topics = topics;
  }

  /** The source record, for a decoder that takes it on its own. */
  static KafkaRecord outOfTurn(ConsumerRecord<byte[], byte[]> fetched, KafkaRecord beside) {
    return KafkaRecord.of(fetched, beside.epoch(), PartitionMemory.outOfTurn(beside.memoryText()));
  }

  static TopicPartition partitionOf(KafkaRecord record) {
    return new TopicPartition(record.topic(), record.partition());
  }

  /** None if the topic does not exist. */
  List<TopicPartition> partitions(String topic) {
    return consumer().partitionsFor(topic, PATIENCE).stream()
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }

  long start(TopicPartition partition) {
    return consumer().beginningOffsets(List.of(partition), PATIENCE).getOrDefault(partition, 0L);
  }

  long end(TopicPartition partition) {
    return consumer().endOffsets(List.of(partition), PATIENCE).getOrDefault(partition, 0L);
  }

  /** The offset of the first record stamped at or after this time, or else the end. */
  long offsetAt(TopicPartition partition, long millis) {
    OffsetAndTimestamp found =
        consumer().offsetsForTimes(Map.of(partition, Math.max(0, millis)), PATIENCE).get(partition);
    return found == null ? end(partition) : found.offset();
  }

  /** Visits the records from one offset up to, and not including, another. Kafka must have both. */
  void read(TopicPartition partition, long from, long to, Visitor visitor)
      throws UnavailableException {
    if (from >= to) {
      return;
    }
    consumer().assign(List.of(partition));
    consumer().seek(partition, from);
    long movedAt = System.nanoTime();
    for (long position = from; position < to; ) {
      for (ConsumerRecord<byte[], byte[]> record : consumer().poll(POLL)) {
        if (record.offset() < to) {
          visitor.visit(record);
        }
      }
      long next = consumer().position(partition, PATIENCE);
      if (next > position) {
        position = next;
        movedAt = System.nanoTime();
      } else if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
        throw new UnavailableException("Kafka does not answer for " + partition, null);
      }
    }
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close();
      consumer = null;
    }
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    if (consumer == null) {
      Properties properties = topics.kafka().consumerProperties();
      properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
      properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
      consumer = new SideConsumer(properties, topics.sideTopics());
    }
    return consumer;
  }
}
