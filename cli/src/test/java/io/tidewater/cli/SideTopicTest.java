package io.tidewater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Side topics on a real broker, from their creation to {@code peek}. */
class SideTopicTest {
  @RegisterExtension
  static final TestBroker BROKER =
      new TestBroker(Map.of("create.topic.policy.class.name", Policy.class.getName()));

  @TempDir Path directory;
  private final String name = BROKER.newName();
  private final String dead = name + ".dead";

  public static final class Policy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
      if (request.topic().equals("forbidden")) {
        throw new PolicyViolationException("Ask the platform team");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void aCreatedTopicKeepsTheLargestSourceRecordWhole() throws Exception {
    List<String> sources =
        List.of(BROKER.newTopic(1, Map.of("max.message.bytes", "2000000")), "missing");
    SideTopic.ensure(BROKER.kafka(), dead, sources);
    SideTopic.ensure(BROKER.kafka(), dead, sources);
    byte[] value = noise(1_999_950);

    write(dead, new SideRecord(source(0, 0, null, value), "why ".repeat(10_000)));

    assertThat(BROKER.read(dead).get(0).value()).isEqualTo(value);
    assertThat(SideTopic.warnings(BROKER.kafka(), dead, sources)).isEmpty();
    try (var topics = new Topics(BROKER.kafka())) {
      assertThat(topics.settings(dead)).containsEntry("retention.ms", "-1");
    }
  }

  @Test
  void aTopicThatMayNotBeCreatedIsAClearError() {
    assertThatThrownBy(() -> SideTopic.ensure(BROKER.kafka(), "forbidden", List.of()))
        .isInstanceOf(TopicException.class)
        .hasMessageContainingAll("forbidden is missing", "platform team", "retention.ms=-1");
  }

  @Test
  void warnsOfEachWayToLoseRecords() {
    String topic =
        BROKER.newTopic(
            1, Map.of("retention.ms", "5", "retention.bytes", "6", "cleanup.policy", "compact"));

    assertThat(SideTopic.warnings(BROKER.kafka(), topic, List.of(BROKER.newTopic(1, Map.of()))))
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

  @Test
  void peekPrintsEachSourceRecordOnce() throws Exception {
    assertThat(peek("dead").exits(0).out()).isEmpty();
    SideTopic.ensure(BROKER.kafka(), dead, List.of());
    SideRecord text = letter(7, null, "{\"🌊".getBytes(UTF_8));

    write(dead, text, text, new SideRecord(source(7, 1, new byte[] {-1}, null), "again"));

    assertThat(peek("dead").exits(0).out())
        .isEqualTo(
            """
            {"topic":"orders","partition":2,"offset":7,"reason":"bad","key":null,"value":"{\\"🌊"}
            {"topic":"orders","partition":2,"offset":7,"epoch":1,"reason":"again",\
            "key_base64":"/w==","value":null}
            """);
    assertThat(peek("late").exits(0).out()).isEmpty();
  }

  @Test
  void peekSkipsAbortedRecordsAndReportsForeignOnes() throws Exception {
    String repair = name + ".repair";
    SideTopic.ensure(BROKER.kafka(), repair, List.of());
    var properties = BROKER.kafka().producerProperties();
    properties.put("transactional.id", name);
    try (var producer = new KafkaProducer<byte[], byte[]>(properties)) {
      producer.initTransactions();
      for (Runnable end :
          List.<Runnable>of(producer::commitTransaction, producer::abortTransaction)) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(repair, noise(1))).get();
        end.run();
      }
    }
    write(repair, letter(1, null, null));

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              Outcome outcome = peek("late").exits(1);
              assertThat(outcome.lines()).hasSize(1);
              assertThat(outcome.err()).contains("no header tidewater.version", "left out: 1");
            });
  }

  private Outcome peek(String side) throws IOException {
    return new Cli(directory.resolve("home"))
        .run("peek", Pipelines.ingest(directory, name, BROKER.address()), side);
  }

  private static void write(String topic, SideRecord... records) throws Exception {
    try (var writer = new SideTopic(BROKER.kafka(), topic, "").newWriter()) {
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
