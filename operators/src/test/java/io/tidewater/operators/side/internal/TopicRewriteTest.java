package io.tidewater.operators.side.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.testing.support.kafka.BrokerFixture;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever rewrites do, and however they end, a reader gets what a plain map has. */
@Timeout(60)
@Tag("slow")
class TopicRewriteTest {
  @RegisterExtension static final BrokerFixture BROKER = new BrokerFixture();

  private final KafkaAccess kafka = new KafkaAccess(BROKER.address(), Map.of());
  private final TopicPartition partition = new TopicPartition(BROKER.newTopic(1, Map.of()), 0);
  private final TreeMap<Long, String> written = new TreeMap<>();

  @AutoClose
  private final KafkaProducer<byte[], byte[]> producer =
      new KafkaProducer<>(kafka.producerProperties());

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void aReaderGetsEachRecordOnceAndInOrderUnderItsOwnOffset(long seed) throws Exception {
    var random = new Random(seed);
    List<Long> read = new ArrayList<>();
    try (SideConsumer reader = readerAt(0)) {
      for (int round = 0; round < 5; round++) {
        for (int i = 0; i < 5; i++) {
          append("record");
        }
        boolean crashes = round == 1 || round == 4;
        int interruptedAt = random.nextInt(written.size());
        long erased = List.copyOf(written.keySet()).get(random.nextInt(written.size()));
        rewrite(erased, List.copyOf(written.keySet()).get(interruptedAt), crashes);

        poll(reader, read, read.size() + random.nextInt(4));
        if (random.nextBoolean()) {
          // As after a restart, with nothing fetched ahead.
          reader.seek(partition, reader.position(partition));
        }
      }
      poll(reader, read, written.size());
    }

    assertThat(read).isEqualTo(List.copyOf(written.keySet()));
    assertThat(all()).isEqualTo(written);
  }

  @Test
  void aLargeRecordThatFitOnlyCompressedIsCopiedInItsTurn() throws Exception {
    Properties compressing = kafka.producerProperties();
    compressing.put("compression.type", "zstd");
    append("first");
    try (var other = new KafkaProducer<byte[], byte[]>(compressing)) {
      String large = "x".repeat(3 << 20);
      written.put(other.send(record(large)).get().offset(), large);
    }
    append("last");

    assertThat(TopicRewrite.run(kafka, partition, record -> null)).isTrue();
    assertThat(all().equals(written)).isTrue();
    assertThat(BROKER.read(partition.topic()).get(0).offset()).isEqualTo(3);
  }

  @Test
  void recordsThatSomethingElseTrimmedAreStillMissed() throws Exception {
    append("a");
    append("b");
    rewrite(0, 1, true);
    try (Admin admin = kafka.admin()) {
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2))).all().get();
    }

    try (SideConsumer reader = readerAt(0)) {
      assertThatThrownBy(() -> poll(reader, new ArrayList<>(), 2))
          .isInstanceOf(OffsetOutOfRangeException.class);
    }
  }

  /** A job appends a record in the middle of it. */
  private void rewrite(long erased, long interruptedAt, boolean crashes) throws IOException {
    TopicRewrite.Edit edit =
        record -> {
          if (record.offset() == interruptedAt) {
            append("meanwhile");
            if (crashes) {
              throw new IOException("crash");
            }
          }
          return record.offset() == erased ? record("erased") : null;
        };
    if (crashes) {
      assertThatThrownBy(() -> TopicRewrite.run(kafka, partition, edit)).hasMessage("crash");
      return;
    }
    String old = written.put(erased, "erased");
    assertThat(TopicRewrite.run(kafka, partition, edit)).isTrue();
    if (!old.equals("erased")) {
      assertThat(BROKER.text(List.of(partition.topic()))).doesNotContain(old);
    }
  }

  private void poll(SideConsumer reader, List<Long> read, int count) {
    while (read.size() < count) {
      long position = reader.position(partition);
      for (ConsumerRecord<byte[], byte[]> record : reader.poll(Duration.ofMillis(100))) {
        assertThat(record.offset()).isEqualTo(position++);
        read.add(record.offset());
      }
    }
  }

  private SideConsumer readerAt(long offset) {
    Properties properties = kafka.consumerProperties();
    properties.putAll(Map.of("max.poll.records", "3", "fetch.max.wait.ms", "10"));
    var reader = new SideConsumer(properties, List.of(partition.topic()));
    reader.assign(List.of(partition));
    reader.seek(partition, offset);
    return reader;
  }

  private Map<Long, String> all() throws IOException {
    Map<Long, String> all = new TreeMap<>();
    SideConsumer.read(
        kafka,
        partition.topic(),
        record -> assertThat(all.put(record.offset(), new String(record.value(), UTF_8))).isNull());
    return all;
  }

  private void append(String name) throws IOException {
    String value = "<" + name + " " + written.size() + ">";
    try {
      written.put(producer.send(record(value)).get().offset(), value);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private ProducerRecord<byte[], byte[]> record(String value) {
    return new ProducerRecord<>(partition.topic(), value.getBytes(UTF_8));
  }
}
