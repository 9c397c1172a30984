package io.tidewater.operators.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads what a topic holds now, one partition after another. */
public final class TopicReader {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration STALLED_AFTER = Duration.ofSeconds(20);

  /** Takes the records. */
  public interface Visitor {
    /** Takes the next one. */
    void visit(ConsumerRecord<byte[], byte[]> record) throws IOException;
  }

  /** The offsets from {@code from} up to, and not including, {@code to}. */
  public record Span(long from, long to) {}

  /** Chooses what to read of a partition. */
  public interface Choice {
    /** Returns some part of what the partition holds. */
    Span of(int partition, Span held);
  }

  private TopicReader() {}

  /** Visits each committed record. A topic that does not exist has none. */
  public static void read(KafkaAccess kafka, String topic, Visitor visitor) throws IOException {
    read(kafka, topic, (partition, held) -> held, visitor);
  }

  /** Visits the committed records in a chosen span of each partition. */
  public static void read(KafkaAccess kafka, String topic, Choice choice, Visitor visitor)
      throws IOException {
    read(kafka, topic, choice, visitor, KafkaConsumer::new);
  }

  /** The same, through a consumer that this makes from the properties. */
  public static void read(
      KafkaAccess kafka,
      String topic,
      Choice choice,
      Visitor visitor,
      Function<Properties, Consumer<byte[], byte[]>> consumers)
      throws IOException {
    List<TopicPartition> partitions;
    try (var topics = new Topics(kafka)) {
      partitions =
          IntStream.range(0, topics.partitions(topic))
              .mapToObj(number -> new TopicPartition(topic, number))
              .toList();
    }
    Properties properties = kafka.consumerProperties();
    properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
    properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
    try (Consumer<byte[], byte[]> consumer = consumers.apply(properties)) {
      Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, STALLED_AFTER);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, STALLED_AFTER);
      for (TopicPartition partition : partitions) {
        Span held = new Span(starts.getOrDefault(partition, 0L), ends.getOrDefault(partition, 0L));
        if (!read(consumer, partition, choice.of(partition.partition(), held), visitor)) {
          throw new TopicException(
              "The Kafka broker at %s stopped answering while %s was being read."
                  .formatted(kafka.brokers(), topic),
              new TimeoutException("No record for " + STALLED_AFTER));
        }
      }
    }
  }

  private static boolean read(
      Consumer<byte[], byte[]> consumer, TopicPartition partition, Span span, Visitor visitor)
      throws IOException {
    consumer.assign(List.of(partition));
    consumer.seek(partition, span.from);
    long position = span.from;
    long movedAt = System.nanoTime();
    while (position < span.to) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (record.offset() < span.to) {
          visitor.visit(record);
        }
      }
      long next = consumer.position(partition, STALLED_AFTER);
      if (next > position) {
        position = next;
        movedAt = System.nanoTime();
      } else if (System.nanoTime() - movedAt > STALLED_AFTER.toNanos()) {
        return false;
      }
    }
    return true;
  }
}
