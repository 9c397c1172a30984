package io.tidewater.testing.debezium;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sends a connector's records to Kafka as JSON, at least once, as Kafka Connect does. It ends when
 * its standard input does, so it cannot outlive the test that started it.
 */
public final class Relay {
  private Relay() {}

  /** Takes the broker's address, and a file of the engine's properties. */
  public static void main(String[] args) throws IOException {
    var settings = new Properties();
    try (Reader file = Files.newBufferedReader(Path.of(args[1]))) {
      settings.load(file);
    }
    Producer<String, String> producer =
        new KafkaProducer<>(
            // With several requests in flight, a topic that is only just made can refuse the first.
            Map.of("bootstrap.servers", args[0], "max.in.flight.requests.per.connection", 1),
            new StringSerializer(),
            new StringSerializer());
    DebeziumEngine<ChangeEvent<String, String>> engine =
        DebeziumEngine.create(Json.class)
            .using(settings)
            .using((succeeded, message, cause) -> fail(message, cause))
            .notifying((events, committer) -> send(producer, events, committer))
            .build();
    new Thread(engine, "debezium").start();
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static void send(
      Producer<String, String> producer,
      List<ChangeEvent<String, String>> events,
      RecordCommitter<ChangeEvent<String, String>> committer)
      throws InterruptedException {
    List<Future<RecordMetadata>> receipts = new ArrayList<>();
    for (ChangeEvent<String, String> event : events) {
      receipts.add(
          producer.send(new ProducerRecord<>(event.destination(), event.key(), event.value())));
    }
    for (int i = 0; i < events.size(); i++) {
      try {
        receipts.get(i).get();
      } catch (ExecutionException e) {
        throw new IllegalStateException("Kafka refused a record", e);
      }
      committer.markProcessed(events.get(i));
    }
    committer.markBatchFinished();
  }

  private static void fail(String message, @Nullable Throwable cause) {
    new IllegalStateException(message, cause).printStackTrace();
    System.exit(1);
  }
}
