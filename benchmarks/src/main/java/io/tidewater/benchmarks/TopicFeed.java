package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Sends events to their topic, uncompressed, with all of a key's in one partition. */
final class TopicFeed implements AutoCloseable {
  private final Events events;
  private final KafkaProducer<String, byte[]> producer;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  TopicFeed(String brokers, Events events) throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", brokers))) {
      Set<String> existing = admin.listTopics().names().get();
      admin
          .createTopics(
              events.topics().stream()
                  .filter(topic -> !existing.contains(topic))
                  .map(topic -> new NewTopic(topic, events.partitions(), (short) 1))
                  .toList())
          .all()
          .get();
    }
    this.events = events;
    this.producer =
        new KafkaProducer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                brokers,
                "batch.size",
                256 << 10,
                "linger.ms",
                20,
                "max.in.flight.requests.per.connection",
                1),
            new StringSerializer(),
            new ByteArraySerializer());
  }

  static int partitionOf(Events events, int event) {
    return events.keyOf(event) % events.partitions();
  }

  void send(int event) {
    List<Object> row = events.row(event);
    var unused =
        producer.send(
            new ProducerRecord<>(
                events.topicOf(event),
                partitionOf(events, event),
                row.get(0).toString(),
                events.value(event, row)),
            (sent, exception) -> failure.compareAndSet(null, exception));
  }

  /** Returns once Kafka has all that was sent. */
  void flush() {
    producer.flush();
    if (failure.get() != null) {
      throw new IllegalStateException("An event was not sent.", failure.get());
    }
  }

  @Override
  public void close() {
    try (producer) {
      flush();
    }
  }
}
