package io.tidewater.cli.source;

import static io.tidewater.cli.source.SourceCase.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.broker.EmbeddedBroker;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.testing.support.kafka.FussyRelay;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real broker comes back as a new leader without the end of its log, as after an unclean
 * election, and the log then grows past the job's offset.
 */
@Tag("slow")
class TruncatedLogTest {
  private static final String TOPIC = "orders";
  private static final String LOST = "Kafka lost offsets 1 to 2 after the job had read them";

  // Only TestPipeline needs it.
  @RegisterExtension static final TestBroker UNUSED = new TestBroker();

  @TempDir Path directory;
  @AutoClose final FussyRelay relay = new FussyRelay();
  @AutoClose TestPipeline pipeline;
  @AutoClose EmbeddedBroker broker;

  @Test
  void stopsTheRunningJobAndEachStartUntilItIsAccepted() throws Exception {
    pipeline =
        new TestPipeline(UNUSED, directory, TOPIC)
            .withSource("brokers", Json.text(relay.address()))
            .with("upsert", "{key: id, order-by: [_kafka_offset]}");
    startBrokerForTheJob();
    send(order("kept", 1));
    long keptBytes = Files.size(segment());
    send(order("lost", 1), order("a", 1));

    try (BackgroundCommand run = pipeline.start()) {
      pipeline.awaitRead(run, 3);
      broker.close();
      cutTheLogTo(keptBytes);
      // Out of the job's sight, which would otherwise find the log too short.
      broker = EmbeddedBroker.start(directory.resolve("broker"), Map.of());
      send(order("a", 2), order("b", 2), order("c", 2));
      broker.close();
      startBrokerForTheJob();

      assertStops(run.outcome());
    }
    assertStops(pipeline.tryToCatchUp());
    assertStops(pipeline.tryToCatchUp("--from-table"));
    assertThat(pipeline.command("status").out()).contains("orders-0 was truncated");
    assertThat(pipeline.cells("id revision")).containsExactly("a 1", "kept 1", "lost 1");

    pipeline.catchUp("--skip-missing");
    assertThat(pipeline.cells("id revision"))
        .containsExactly("a 2", "b 2", "c 2", "kept 1", "lost 1");
    assertThat(pipeline.status().requiredAt("/epochs/" + TOPIC).asInt()).isOne();

    // The last record is of an earlier leader, but nothing was lost this time.
    send(order("d", 1));
    pipeline.catchUp("--from-table");
    assertThat(pipeline.count("read")).isEqualTo(7);
    pipeline.command("audit").exits(0);
  }

  private static void assertStops(Outcome outcome) {
    assertThat(outcome.exits(1).err())
        .contains(LOST, "--skip-missing")
        .doesNotContain("Restarting");
  }

  private void startBrokerForTheJob() throws IOException {
    broker =
        EmbeddedBroker.start(
            directory.resolve("broker"), Map.of("advertised.listeners", relay.listener()));
    relay.relayTo(broker.address());
  }

  private void send(String... values) throws Exception {
    var kafka = new KafkaAccess(broker.address(), Map.of("enable.idempotence", "false"));
    try (var topics = new Topics(kafka);
        var producer = new KafkaProducer<byte[], byte[]>(kafka.producerProperties())) {
      topics.create(TOPIC, Optional.of(1), Map.of());
      for (String value : values) {
        producer.send(new ProducerRecord<>(TOPIC, value.getBytes(UTF_8))).get();
      }
    }
  }

  /** The broker builds the indexes again. */
  private void cutTheLogTo(long bytes) throws IOException {
    try (FileChannel log = FileChannel.open(segment(), StandardOpenOption.WRITE);
        DirectoryStream<Path> derived =
            Files.newDirectoryStream(segment().getParent(), "*.{index,timeindex,snapshot}")) {
      log.truncate(bytes);
      for (Path file : derived) {
        Files.delete(file);
      }
    }
  }

  private Path segment() {
    return directory.resolve("broker").resolve(TOPIC + "-0").resolve("0".repeat(20) + ".log");
  }
}
