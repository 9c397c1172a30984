package io.tidewater.cli.topic;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Sends one file to its topics, in order. */
public final class FileProducer {
  // The most that Kafka adds to a lone record of up to the longest line.
  private static final int FRAMING_BYTES = 77;
  private static final int CREATED_MESSAGE_BYTES = RecordSplitter.MAX_RECORD_BYTES + 1024;
  private static final int MAX_BATCH_BYTES = 256 << 10;
  private static final int ALL_BATCHES_BYTES = 16 << 20;

  private final Map<String, Destination> destinations;
  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicReference<Refusal> refusal = new AtomicReference<>();
  private long sent;

  /** Records without a key go round the first {@code rotation} of the topic's partitions. */
  private record Destination(
      boolean exists, int partitions, int rotation, int maxMessageBytes, AtomicLong sent) {}

  private record Refusal(String topic, long line, Exception cause) {}

  private FileProducer(Map<String, Destination> destinations) {
    this.destinations = destinations;
  }

  /**
   * Creates or grows the topics, sends the file, and returns how many records Kafka has confirmed
   * for each.
   *
   * @param partitions how many to spread a topic's records over; null for all that it has
   */
  public static Map<String, Long> send(
      RoutedFile input, KafkaAccess kafka, @Nullable Integer partitions) throws IOException {
    Map<String, Destination> destinations = prepare(input, kafka, partitions);
    if (!destinations.isEmpty()) {
      new FileProducer(destinations).sendAll(input, kafka);
    }
    Map<String, Long> counts = new TreeMap<>();
    destinations.forEach((topic, destination) -> counts.put(topic, destination.sent().get()));
    return counts;
  }

  private static Map<String, Destination> prepare(
      RoutedFile input, KafkaAccess kafka, @Nullable Integer wanted) {
    Map<String, Destination> destinations = new TreeMap<>();
    try (var topics = new Topics(kafka)) {
      for (String topic : input.topics()) {
        int existing = topics.partitions(topic);
        int rotation = wanted == null ? Math.max(existing, 1) : wanted;
        int partitions = Math.max(existing, rotation);
        int maxMessageBytes = topics.maxMessageBytes(topic).orElse(CREATED_MESSAGE_BYTES);
        input.requireFits(topic, partitions, maxMessageBytes - FRAMING_BYTES);
        destinations.put(
            topic,
            new Destination(existing > 0, partitions, rotation, maxMessageBytes, new AtomicLong()));
      }
      // No topic changes unless the file fits all of them.
      destinations.forEach(
          (topic, destination) -> {
            if (!destination.exists()) {
              topics.create(
                  topic,
                  Optional.of(destination.partitions()),
                  Map.of(
                      TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                      Integer.toString(destination.maxMessageBytes())));
            }
            topics.grow(topic, destination.partitions());
          });
    }
    return destinations;
  }

  private void sendAll(RoutedFile input, KafkaAccess kafka) throws IOException {
    Properties properties = kafka.producerProperties();
    // Every partition has a batch open, and all of them must fit into the producer's memory.
    int partitions = destinations.values().stream().mapToInt(Destination::partitions).sum();
    int batchBytes = Math.min(MAX_BATCH_BYTES, ALL_BATCHES_BYTES / partitions);
    properties.putIfAbsent(
        ProducerConfig.BATCH_SIZE_CONFIG,
        destinations.values().stream()
            .mapToInt(Destination::maxMessageBytes)
            .reduce(batchBytes, Math::min));
    Producer<byte[], byte[]> producer = new KafkaProducer<>(properties);
    try {
      input.forEach((topic, message, line) -> sendOne(producer, topic, message, line));
      do {
        producer.flush();
        failIfRefused();
      } while (confirmed.get() < sent);

    } finally {
      producer.close(Duration.ZERO);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void sendOne(
      Producer<byte[], byte[]> producer, String topic, InputRecord message, long line) {
    failIfRefused();
    Destination destination = Objects.requireNonNull(destinations.get(topic));
    producer.send(
        new ProducerRecord<>(
            topic,
            partitionOf(message, destination),
            message.key(),
            message.value(),
            message.headers()),
        (metadata, failure) -> {
          if (failure == null) {
            confirmed.incrementAndGet();
          } else {
            refusal.compareAndSet(null, new Refusal(topic, line, failure));
          }
        });
    sent++;
    destination.sent().incrementAndGet();
  }

  private static int partitionOf(InputRecord message, Destination destination) {
    if (message.partition() != null) {
      return message.partition();
    }
    // Kafka's own rule, applied here because the producer may not have seen the topic grow yet.
    return message.key() != null
        ? Utils.toPositive(Utils.murmur2(message.key())) % destination.partitions()
        : (int) (destination.sent().get() % destination.rotation());
  }

  private void failIfRefused() {
    Refusal first = refusal.get();
    if (first != null) {
      throw CommandException.failed(
          "Could not send line %s to topic %s: %s%nAt least %s records of the file were written."
              .formatted(first.line(), first.topic(), first.cause().getMessage(), confirmed.get()),
          first.cause());
    }
  }
}
