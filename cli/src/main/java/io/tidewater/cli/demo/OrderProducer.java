package io.tidewater.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.kafka.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Sends the stream to the source topic, a piece at a time. */
final class OrderProducer implements AutoCloseable {
  private static final int PARTITIONS = 4;

  private final String topic;
  private final List<OrderStream.Message> messages;
  private final Producer<byte[], byte[]> producer;
  private int sent;

  OrderProducer(DemoContext stage, List<OrderStream.Message> messages) {
    this.topic = stage.pipeline().source().topics().get(0);
    this.messages = messages;
    try (var topics = new Topics(stage.kafka())) {
      topics.create(topic, Optional.of(PARTITIONS), Map.of());
    }
    this.producer = new KafkaProducer<>(stage.kafka().producerProperties());
  }

  int sent() {
    return sent;
  }

  int left() {
    return messages.size() - sent;
  }

  /** Sends up to this many more, and returns when Kafka has them. */
  void send(int count) throws InterruptedException, ExecutionException {
    List<Future<RecordMetadata>> receipts = new ArrayList<>();
    for (var message : messages.subList(sent, sent + Math.min(count, left()))) {
      receipts.add(
          producer.send(
              new ProducerRecord<>(
                  topic, message.key().getBytes(UTF_8), message.value().getBytes(UTF_8))));
    }
    producer.flush();
    for (Future<RecordMetadata> receipt : receipts) {
      receipt.get();
      sent++;
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
