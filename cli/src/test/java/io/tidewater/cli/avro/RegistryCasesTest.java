package io.tidewater.cli.avro;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Records whose right reading depends on what the registry is asked, and on what it answers. */
@Tag("slow")
class RegistryCasesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose private TestRegistry registry;

  @BeforeEach
  void create() throws IOException {
    registry = new TestRegistry();
    registry.script(Path.of("src/test/resources/cases/registry-answers.jsonl"));
  }

  @Test
  void anotherContextsSchemaDoesNotSwapTheValues() {
    try (TestPipeline pipeline = events("ctx")) {
      load(pipeline, "AAAAAAEOnh8=");

      assertThat(pipeline.cells("id price")).containsExactly("7 1999");
    }
  }

  @Test
  void anOldChangeTakesNoDefaultsFromALaterSchema() {
    try (TestPipeline pipeline = reading("dbz", "debezium-avro").without("event-time")) {
      load(pipeline, "AAAAAAIAAgIUcG9zdGdyZXNxbICwg8WYaMgBAmM=");

      assertThat(pipeline.cells("id created_at status")).containsExactly("1 null null");
    }
  }

  @Test
  void ciphertextIsRefusedByTheNameOfItsRule() {
    try (TestPipeline pipeline = events("enc")) {
      send(pipeline, "AAAAAAcCMEFYTnZiV1VnWTJsd2FHVnlkR1Y0ZEE9PQ==");
      assertThat(pipeline.tryToCatchUp().exits(2).err()).contains("the rule \"e\"", "ENCRYPT");

      pipeline.with("columns", "{id: long, ssn: string}").catchUp();

      assertThat(pipeline.rows()).isEmpty();
      assertThat(pipeline.deadLetters().toString()).contains("the rule", "ENCRYPT");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aSubjectThatMayNotBeReadHoldsNoRecordUp() {
    try (TestPipeline pipeline = events("denied")) {
      load(pipeline, "AAAAAAQOnh8=");

      assertThat(pipeline.cells("id price")).containsExactly("7 1999");
    }
  }

  @Test
  void anIntStaysInItsColumnWhenItsUnionGainsABranch() {
    try (TestPipeline pipeline = events("union")) {
      load(pipeline, "AAAAAAUCAgo=", "AAAAAAYEAgw=");

      assertThat(pipeline.cells("id x")).containsExactly("1 5", "2 6");
    }
  }

  private TestPipeline events(String topic) {
    return reading(topic, "avro").with("event-time", "{column: _kafka_timestamp}");
  }

  private TestPipeline reading(String topic, String format) {
    return new TestPipeline(BROKER, directory, topic)
        .appending()
        .without("columns")
        .withSource("format", format)
        .withSource("schema-registry", registry.option());
  }

  /** Runs the job over the values, and has the audit agree with the table. */
  private static void load(TestPipeline pipeline, String... valuesInBase64) {
    send(pipeline, valuesInBase64);
    pipeline.catchUp();
    pipeline.command("audit").exits(0);
  }

  private static void send(TestPipeline pipeline, String... valuesInBase64) {
    try (var topics = new Topics(BROKER.kafka())) {
      topics.create(pipeline.name(), Optional.of(1), Map.of());
    }
    for (String value : valuesInBase64) {
      pipeline.send(
          List.of(new ProducerRecord<>(pipeline.name(), Base64.getDecoder().decode(value))));
    }
  }
}
