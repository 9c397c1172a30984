package io.tidewater.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.broker.EmbeddedBroker;
import io.tidewater.cli.home.Home;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThermometersTest {
  private static final String TOPIC = "temperatures";

  @TempDir Path directory;

  @Test
  void keepsTheLatestTemperatureAndSetsBadAndLateRecordsAside() throws Exception {
    Map<String, String> catalog = Home.open(directory).catalog();
    try (var broker = EmbeddedBroker.start(directory.resolve("broker"), Map.of());
        var open = Catalogs.open(catalog)) {
      Table table = RunThermometers.table(open.catalog());
      var kafka = new KafkaAccess(broker.address(), Map.of());
      try (var topics = new Topics(kafka)) {
        topics.create(TOPIC, Optional.of(1), Map.of());
      }
      var flink =
          StreamExecutionEnvironment.createLocalEnvironment(
              Configuration.fromMap(RunThermometers.FLINK));
      Thermometers.addTo(flink, kafka, catalog);
      JobClient job = flink.executeAsync();
      try {
        String bad = event("attic", "\"warm\"", "09:00:20");
        send(kafka, event("attic", "20", "09:00:10"), event("attic", "15", "09:00:00"), bad);
        send(kafka, event("cellar", "10", "09:05:00"));
        awaitRows(table, "attic 68.0", "cellar 50.0");

        String late = event("attic", "25", "09:01:00");
        send(kafka, late);
        awaitRows(table, "attic 77.0", "cellar 50.0");
        assertThat(values(kafka, "temperatures.dead")).containsOnly(bad);
        assertThat(values(kafka, "temperatures.late")).containsOnly(late);
      } finally {
        var ended = job.getJobExecutionResult().exceptionally(cancelled -> null);
        job.cancel().join();
        ended.join();
      }
    }
  }

  private static String event(String sensor, String celsius, String time) {
    return "{\"sensor\":\"%s\",\"celsius\":%s,\"at\":\"2025-03-03T%sZ\"}"
        .formatted(sensor, celsius, time);
  }

  private static void send(KafkaAccess kafka, String... events) throws Exception {
    try (var producer = new KafkaProducer<byte[], byte[]>(kafka.producerProperties())) {
      for (String event : events) {
        producer.send(new ProducerRecord<>(TOPIC, event.getBytes(UTF_8))).get();
      }
    }
  }

  private static void awaitRows(Table table, String... expected) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(rows(table)).containsExactlyInAnyOrder(expected));
  }

  private static List<String> rows(Table table) throws IOException {
    table.refresh();
    List<String> found = new ArrayList<>();
    try (var rows = IcebergGenerics.read(table).build()) {
      rows.forEach(row -> found.add(row.getField("sensor") + " " + row.getField("fahrenheit")));
    }
    return found;
  }

  private static List<String> values(KafkaAccess kafka, String topic) throws IOException {
    List<String> values = new ArrayList<>();
    TopicReader.read(kafka, topic, record -> values.add(new String(record.value(), UTF_8)));
    return values;
  }
}
