package io.tidewater.cli.topic;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Sends one file to a topic, in order. */
public final class FileProducer {
  // The most that Kafka adds to a lone record of up to the longest line.
  private static final int FRAMING_BYTES = 77;
  private static final int CREATED_MESSAGE_BYTES = RecordSplitter.MAX_RECORD_BYTES + 1024;
  private static final int MAX_BATCH_BYTES = 256 << 10;
  private static final int ALL_BATCHES_BYTES = 16 << 20;

  private final String topic;
  private final SplitterChoice layout;
  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicReference<Refusal> refusal = new AtomicReference<>();
  private long sent;

  /** Records without a key go round the first {@code rotation} of the topic's partitions. */
  private record SplitterChoice(int partitions, int rotation, int maxMessageBytes) {}

  private record Refusal(long line, Exception cause) {}

  private FileProducer(String topic, SplitterChoice layout) {
    this.topic = topic;
    this.layout = layout;
  }

  /**
   * Creates or grows the topic, sends the file, and returns how many records Kafka has confirmed.
   *
   * @param partitions how many to spread the records over; null for all that the topic has
   */
  public static long send(
      InputFile input, KafkaAccess kafka, String topic, @Nullable Integer partitions)
      throws IOException {
    return new FileProducer(topic, prepare(input, kafka, topic, partitions)).sendAll(input, kafka);
  }

  private static SplitterChoice prepare(
      InputFile input, KafkaAccess kafka, String topic, @Nullable Integer wanted) {
    try (var topics = new Topics(kafka)) {
      int existing = topics.partitions(topic);
      int rotation = wanted == null ? Math.max(existing, 1) : wanted;
      int partitions = Math.max(existing, rotation);
      int maxMessageBytes = topics.maxMessageBytes(topic).orElse(CREATED_MESSAGE_BYTES);
      input.requireFits(topic, partitions, maxMessageBytes - FRAMING_BYTES);
      if (existing == 0) {
        topics.create(
            topic,
            Optional.of(partitions),
            Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(maxMessageBytes)));
      }
      topics.grow(topic, partitions);
      return new SplitterChoice(partitions, rotation, maxMessageBytes);
    }
  }

  private long sendAll(InputFile input, KafkaAccess kafka) throws IOException {
    Properties properties = kafka.producerProperties();
    // Every partition has a batch open, and all of them must fit into the producer's memory.
    int batchBytes = Math.min(MAX_BATCH_BYTES, ALL_BATCHES_BYTES / layout.partitions());
    properties.putIfAbsent(
        ProducerConfig.BATCH_SIZE_CONFIG, Math.min(batchBytes, layout.maxMessageBytes()));
    Producer<byte[], byte[]> producer = new KafkaProducer<>(properties);
    try {
      input.forEach((message, line) -> sendOne(producer, message, line));
      do {
        producer.flush();
        failIfRefused();
      } while (confirmed.get() < sent);
      return sent;
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void sendOne(Producer<byte[], byte[]> producer, InputRecord message, long line) {
    failIfRefused();
    producer.send(
        new ProducerRecord<>(
            topic, partitionOf(message), message.key(), message.value(), message.headers()),
        (metadata, failure) -> {
          if (failure == null) {
            confirmed.incrementAndGet();
          } else {
            refusal.compareAndSet(null, new Refusal(line, failure));
          }
        });
    sent++;
  }

  private int partitionOf(InputRecord message) {
    if (message.partition() != null) {
      return message.partition();
    }
    // Kafka's own rule, applied here because the producer may not have seen the topic grow yet.
    return message.key() != null
        ? Utils.toPositive(Utils.murmur2(message.key())) % layout.partitions()
        : (int) (sent % layout.rotation());
  }

  private void failIfRefused() {
    Refusal first = refusal.get();
    if (first != null) {
      throw CommandException.failed(
          "Could not send line %s to topic %s: %s%nAt least %s records of the file were written."
              .formatted(first.line(), topic, first.cause().getMessage(), confirmed.get()),
          first.cause());
    }
  }
}
