package io.tidewater.operators.side;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.testing.support.kafka.BrokerFixture;
import io.tidewater.testing.support.kafka.ForbiddenTopic;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Side topics on a real broker, from their creation to their records. */
class SideTopicTest {
  @RegisterExtension static final BrokerFixture BROKER = new BrokerFixture();

  private final KafkaAccess kafka = new KafkaAccess(BROKER.address(), Map.of());
  private final String dead = BROKER.newName() + ".dead";

  @Test
  void aCreatedTopicKeepsTheLargestSourceRecordWhole() throws Exception {
    List<String> sources =
        List.of(BROKER.newTopic(1, Map.of("max.message.bytes", "2000000")), "missing");
    SideTopic.ensure(kafka, dead, sources);
    SideTopic.ensure(kafka, dead, sources);
    byte[] value = noise(1_999_950);

    write(dead, new SideRecord(source(0, 0, null, value), "why ".repeat(10_000)));

    assertThat(BROKER.read(dead).get(0).value()).isEqualTo(value);
    assertThat(SideTopic.warnings(kafka, dead, sources)).isEmpty();
    try (var topics = new Topics(kafka)) {
      assertThat(topics.settings(dead)).containsEntry("retention.ms", "-1");
    }
  }

  @Test
  void aTopicThatMayNotBeCreatedIsAClearError() {
    assertThatThrownBy(() -> SideTopic.ensure(kafka, ForbiddenTopic.NAME, List.of()))
        .isInstanceOf(TopicException.class)
        .hasMessageContainingAll("forbidden is missing", "platform team", "retention.ms=-1");
  }

  @Test
  void warnsOfEachWayToLoseRecords() {
    String topic =
        BROKER.newTopic(
            1, Map.of("retention.ms", "5", "retention.bytes", "6", "cleanup.policy", "compact"));

    assertThat(SideTopic.warnings(kafka, topic, List.of(BROKER.newTopic(1, Map.of()))))
        .hasSize(4)
        .asString()
        .contains("retention.ms=5", "retention.bytes=6", "compacted", "max.message.bytes");
  }

  @Test
  void recordsThatAreTooLargeAreStillAccountedFor() throws Exception {
    String topic = BROKER.newTopic(1, Map.of("max.message.bytes", "2000"));

    write(
        topic,
        letter(0, null, noise(1_200)),
        letter(1, noise(5), noise(5_000)),
        letter(2, noise(5_000), null),
        letter(3, null, new byte[100_000]),
        letter(4, null, new byte[65 << 20]),
        letter(5, null, noise(1_201)));

    assertThat(
            BROKER.read(topic).stream()
                .map(SideFormat::read)
                .collect(
                    Collectors.toMap(
                        stored -> stored.record().source().offset(), SideFormat.Stored::omitted)))
        .isEqualTo(
            Map.of(
                0L, Omitted.NOTHING,
                1L, Omitted.VALUE,
                2L, Omitted.KEY_AND_VALUE,
                3L, Omitted.NOTHING,
                4L, Omitted.VALUE,
                5L, Omitted.NOTHING));
  }

  @Test
  void aRefusedRecordFailsTheFlush() {
    String needsKeys = BROKER.newTopic(1, Map.of("cleanup.policy", "compact"));

    assertThatThrownBy(() -> write(needsKeys, letter(0, null, noise(1))))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("Could not write to topic " + needsKeys);
  }

  private void write(String topic, SideRecord... records) throws Exception {
    try (var writer = new SideTopic(kafka, topic, "").newWriter()) {
      for (SideRecord record : records) {
        writer.write(record);
      }
      writer.flush();
    }
  }

  private static SideRecord letter(long offset, byte[] key, byte[] value) {
    return new SideRecord(source(offset, 0, key, value), "bad");
  }

  private static KafkaRecord source(long offset, int epoch, byte[] key, byte[] value) {
    return new KafkaRecord("orders", 2, offset, epoch, 1_000, key, value);
  }

  /** Bytes that do not compress; always the same for a length. */
  private static byte[] noise(int length) {
    var bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
