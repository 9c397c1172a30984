package io.tidewater.cli.many.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.broker.EmbeddedBroker;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.testing.support.kafka.FussyRelay;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The whole job gets over the loss of its broker, and then over a failed task. */
@Tag("slow")
class BrokerOutageTest extends TroubleCase {
  private static final String TOPIC = "events";

  @AutoClose final FussyRelay relay = new FussyRelay();
  @AutoClose EmbeddedBroker broker;

  @Test
  void everyTableGoesOnAndARollupGetsItsOpenWindowsBack() throws Exception {
    write(
        """
        source: {topics: [events], brokers: '%s'}
        tables:
          - {table: {name: 'by_type.{field:type}'}}
          - job: rollup
            rollup: {window: {tumbling: 1h}, aggregates: {events: count()}}
            table: {name: t.hourly}
        """
            .formatted(relay.address()));
    startBroker();
    send(event("x", "a", "10:00"));
    try (BackgroundCommand run = start()) {
      awaitAccepted(run, 1, "by_type.x", "t.hourly");
      broker.close();
      startBroker();
      send(event("y", "b", "10:10"));
      awaitAccepted(run, 2, "t.hourly");
      awaitAccepted(run, 1, "by_type.y");

      mishaps.failsTask.set(true);
      send(event("x", "c", "10:20"));
      send(event("z", "d", "11:00"));
      awaitAccepted(run, 1, "by_type.z");
      awaitAccepted(run, 2, "by_type.x");
      awaitAccepted(run, 4, "t.hourly");
      run.stop().exits(0);
    }
    assertThat(mishaps.failsTask).isFalse();
    assertThat(many.cells("by_type.x", "id")).containsExactly("a", "c");
    assertThat(many.cells("by_type.y", "id")).containsExactly("b");
    assertThat(many.cells("t.hourly", "events")).containsExactly("3");
  }

  private void startBroker() throws IOException {
    broker =
        EmbeddedBroker.start(
            directory.resolve("broker"), Map.of("advertised.listeners", relay.listener()));
    relay.relayTo(broker.address());
  }

  private void send(String value) throws Exception {
    var kafka = new KafkaAccess(broker.address(), Map.of("enable.idempotence", "false"));
    try (var topics = new Topics(kafka);
        var producer = new KafkaProducer<byte[], byte[]>(kafka.producerProperties())) {
      topics.create(TOPIC, Optional.of(1), Map.of());
      producer.send(new ProducerRecord<>(TOPIC, value.replace('\'', '"').getBytes(UTF_8))).get();
    }
  }
}
