package io.tidewater.operators.side;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.testing.support.kafka.BrokerFixture;
import io.tidewater.testing.support.kafka.FussyRelay;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A side topic on a broker that refuses compression and idempotence. */
class RefusedCodecTest {
  @AutoClose static final FussyRelay RELAY = new FussyRelay();

  @RegisterExtension
  static final BrokerFixture BROKER =
      new BrokerFixture(Map.of("advertised.listeners", RELAY.listener()));

  @BeforeEach
  void relay() {
    RELAY.relayTo(BROKER.address());
  }

  @Test
  void aRefusedCodecCostsOnlyTheValueThatNeededIt() throws Exception {
    String topic = BROKER.newTopic(1, Map.of("max.message.bytes", "2000"));
    var kafka = new KafkaAccess(BROKER.address(), Map.of("compression.type", "zstd"));

    try (var writer = SideTopic.ensure(kafka, topic, List.of()).newWriter()) {
      for (int length : List.of(10, 100_000)) {
        writer.write(
            new SideRecord(
                new KafkaRecord("orders", 0, length, 0, 0, null, new byte[length]), "bad"));
        writer.flush();
      }
    }

    assertThat(BROKER.read(topic))
        .extracting(record -> SideFormat.read(record).omitted())
        .containsExactly(Omitted.NOTHING, Omitted.VALUE);
  }
}
