package io.tidewater.operators.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class KafkaAccessTest {
  private final KafkaAccess kafka =
      new KafkaAccess(
          "127.0.0.1:9092",
          Map.of(
              "ssl.key.password", "hunter2",
              "max.request.size", "1000",
              "isolation.level", "read_uncommitted",
              "auto.offset.reset", "earliest",
              "acks", "0",
              "transactional.id", "mine"));

  @Test
  void passesPropertiesOnAfterSerialization() throws Exception {
    assertThat(InstantiationUtil.clone(kafka).producerProperties())
        .containsEntry("bootstrap.servers", "127.0.0.1:9092")
        .containsEntry("ssl.key.password", "hunter2")
        .containsEntry("max.request.size", "1000")
        .containsEntry("enable.metrics.push", "false");
  }

  @Test
  void overridesWhatCouldLoseRecords() {
    assertThat(kafka.consumerProperties())
        .containsEntry("isolation.level", "read_committed")
        .containsEntry("auto.offset.reset", "none");
    assertThat(kafka.producerProperties())
        .containsEntry("acks", "all")
        .doesNotContainKey("transactional.id");
  }

  @Test
  void printsNoProperty() {
    assertThat(kafka).hasToString("Kafka at 127.0.0.1:9092");
  }
}
