package io.tidewater.operators.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.apache.kafka.common.security.plain.PlainLoginModule;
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
  void aMalformedLoginIsRefusedWithoutQuotingIt() {
    assertThat(withPassword("a\\\"hunter2").consumerProperties()).containsKey("sasl.jaas.config");

    Throwable refusal = catchThrowable(withPassword("a\"hunter2 b")::admin);

    assertThat(ExceptionUtils.stringifyException(refusal))
        .doesNotContain("hunter2")
        .contains("sasl.jaas.config");
  }

  private static KafkaAccess withPassword(String password) {
    return new KafkaAccess(
        "127.0.0.1:9092",
        Map.of(
            "security.protocol",
            "SASL_PLAINTEXT",
            "sasl.mechanism",
            "PLAIN",
            "sasl.jaas.config",
            "%s required username=\"me\" password=\"%s\";"
                .formatted(PlainLoginModule.class.getName(), password)));
  }

  @Test
  void printsNoProperty() {
    assertThat(kafka).hasToString("Kafka at 127.0.0.1:9092");
  }
}
