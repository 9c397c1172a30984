package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code peek} on side topics that the test writes itself. */
class PeekTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  private final String name = BROKER.newName();
  private final String dead = name + ".dead";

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
        producer.send(new ProducerRecord<>(repair, new byte[] {1})).get();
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

  private void write(String topic, SideRecord... records) throws Exception {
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
}
