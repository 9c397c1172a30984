package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.kafka.Topics;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProduceTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  private static final int LIMIT = 16 << 20;

  @TempDir Path directory;
  private String topic = BROKER.newName();

  @Test
  void passesBytesUnchangedAndSkipsWhatIsNoRecord() throws IOException {
    produce("ï»¿a\r\n\r\n \t\nÿ\0 \nb\rc\nlast", "--partitions", 2).exits(0);

    assertThat(records()).containsExactly("0 null a", "0 null b\rc", "1 null ÿ\0 ", "1 null last");
  }

  @Test
  void keepsTheOrderOfManyLines() throws IOException {
    List<String> lines = IntStream.range(0, 50_000).mapToObj(i -> "line " + i).toList();

    produce(String.join("\r\n", lines)).exits(0);

    assertThat(records()).isEqualTo(lines.stream().map(line -> "0 null " + line).toList());
  }

  @Test
  void growsATopicButNeverShrinksIt() throws IOException {
    produce("a\nb").exits(0);
    produce("c\nd\ne", "--partitions", 3).exits(0);
    produce("f\ng\nh").exits(0);
    produce("i\nj\nk", "--partitions", 2).exits(0);

    assertThat(records().stream().map(line -> line.replace(" null ", "")))
        .containsExactly("0a", "0b", "0c", "0f", "0i", "0k", "1d", "1g", "1j", "2e", "2h");
  }

  @Test
  void envelopesChooseKeyValueAndPartition() throws IOException {
    produce(
            """
            {"key": "k", "value": null, "partition": 2}
            {"key": null, "value": "\\u00e9", "partition": null}
            """,
            "--envelope",
            "--partitions",
            3)
        .exits(0);

    assertThat(records()).containsExactly("1 null Ã©", "2 k null");
  }

  @Test
  void sendsWhatPeekPrints() throws IOException {
    produce(
            """
            {"topic":"t","partition":0,"offset":7,"reason":"r","key_base64":"/w==","value_base64":"AP4="}
            """,
            "--envelope")
        .exits(0);

    assertThat(records()).containsExactly("0 ÿ \0þ");
  }

  @Test
  void sendsAZippedArrayFromStandardInput() throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(zipped)) {
      gzip.write("[{\"a\": 1.50},\n {\"a\": 2}]".getBytes(ISO_8859_1));
    }
    Path pipeline = Pipelines.ingest(directory, topic, BROKER.address());

    new Cli(directory.resolve("home"))
        .pipe(zipped.toByteArray(), "produce", pipeline, "-")
        .exits(0);

    assertThat(records()).containsExactly("0 null {\"a\": 1.50}", "0 null {\"a\": 2}");
  }

  @Test
  void aBrokenArraySendsNothing() throws IOException {
    assertThat(produce("[\n{\"a\": 1},\n{\"a\":").exits(1).err())
        .contains("line 3", "Nothing was sent");
    assertThat(records()).isEmpty();
  }

  @Test
  void keysGoWhereKafkaWouldPutThem() throws Exception {
    List<String> keys = List.of("a", "b", "c", "d", "e", "f", "");
    produce(
            keys.stream()
                .map(key -> "{\"key\": \"" + key + "\", \"value\": null}")
                .collect(Collectors.joining("\n")),
            "--envelope",
            "--partitions",
            5)
        .exits(0);
    List<String> produced = records();

    topic = BROKER.newTopic(5, Map.of());
    try (var producer = new KafkaProducer<byte[], byte[]>(BROKER.kafka().producerProperties())) {
      for (String key : keys) {
        producer.send(new ProducerRecord<>(topic, key.getBytes(ISO_8859_1), null)).get();
      }
    }
    assertThat(produced).isEqualTo(records());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [1]                             | must be a JSON object
          {"value": "a"                   | not valid JSON
          {"value": "a", "value": "b"}    | Duplicate field
          {"value": "a"} {}               | after the closing brace
          {"value": {"id": 1}}            | must be a string or null
          {"key": "a"}                    | is missing
          {"value_base64": "*"}           | is not base64
          {"value":"","value_base64":""}  | both as text and as base64
          {"value": null, "omitted": "v"} | was omitted
          {"vaule": "a"}                  | vaule
          {"value": "\\ud800"}            | surrogate
          {"value": "ÿ"}                  | not UTF-8
          {"value": "a", "partition": -1} | partition's number
          {"value": "a", "partition": 1}  | has no partition 1
          """)
  void aBadEnvelopeStopsTheWholeFile(String line, String why) throws IOException {
    Outcome outcome = produce("{\"value\": \"good\"}\n\n" + line, "--envelope").exits(1);

    assertThat(outcome.err()).contains("line 3", why, "Nothing was sent");
    assertThat(records()).isEmpty();
  }

  @Test
  void takesLinesUpToTheLimit() throws IOException {
    assertThat(produce("a\n" + "x".repeat(LIMIT + 1)).exits(1).err()).contains("line 2", "16 MiB");
    produce("x".repeat(LIMIT) + "\r\n").exits(0);

    assertThat(BROKER.read(topic)).map(record -> record.value().length).containsExactly(LIMIT);
  }

  @Test
  void heedsTheLimitOfAnExistingTopic() throws IOException {
    topic = BROKER.newTopic(1, Map.of("max.message.bytes", "1000"));

    assertThat(produce("a\n" + "x".repeat(990)).exits(1).err())
        .contains("line 2", "max.message.bytes");
    produce(("x".repeat(923) + "\n").repeat(5)).exits(0);

    assertThat(records()).hasSize(5);
  }

  @Test
  void sendsOnlyToSourceTopics() throws IOException {
    produce("a", "--topic", topic + "-other").exits(0);

    assertThat(BROKER.read(topic + "-other")).hasSize(1);
    assertThat(produce("a", "--topic", "else").exits(2).err()).contains("source topics");
    assertThat(produce("a", "--partitions", 0).exits(2).err()).contains("--partitions");
    assertThat(records()).isEmpty();
  }

  @Test
  void withManyTablesEachRecordGoesToItsOwnTopic() throws IOException {
    String lines =
        """
        {"topic": "T.a", "value": "1"}
        {"topic": "T.b", "value": "2"}
        {"value": "3"}
        {"topic": "T.a", "value": "4"}
        """;

    assertThat(produceMany(lines, "--envelope", "--partitions", 2).exits(0).err())
        .contains(
            "Sent 2 records to topic " + topic + ".a.", "Sent 2 records to topic " + topic + ".b.");
    produceMany(lines, "--envelope", "--topic", topic + ".c").exits(0);

    assertThat(records(topic + ".a")).containsExactly("0 null 1", "1 null 4");
    assertThat(records(topic + ".b")).containsExactly("0 null 2", "1 null 3");
    assertThat(records(topic + ".c")).hasSize(4);
  }

  @Test
  void withManyTablesAChangeGoesToDebeziumsDefaultTopic() throws IOException {
    String change =
        "{'op':'c','after':{},'source':{'name':'T','db':'d','table':'%s'}}\n".replace('\'', '"');

    produceMany(change.formatted("a") + change.formatted("b") + change.formatted("a")).exits(0);

    assertThat(records(topic + ".d.a")).hasSize(2);
    assertThat(records(topic + ".d.b")).hasSize(1);
    assertThat(produceMany("{}").exits(2).err()).contains("say with --topic");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"topic": "other-T", "value": "2"}             | does not read its topic
          {"topic": "T.b", "value": "2", "partition": 1} | has no partition 1
          """)
  void aRecordThatCannotGoToItsTopicStopsTheWholeFile(String line, String why) throws IOException {
    Outcome outcome =
        produceMany("{\"topic\": \"T.a\", \"value\": \"1\"}\n" + line, "--envelope").exits(1);

    assertThat(outcome.err()).contains("line 2", why, "Nothing was sent");
    try (var topics = new Topics(BROKER.kafka())) {
      assertThat(List.of(topic + ".a", topic + ".b", "other-" + topic))
          .allMatch(name -> topics.partitions(name) == 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "zstd", "snappy", "gzip"})
  void compressedTopicsCanBeRead(String codec) throws IOException {
    topic = BROKER.newTopic(1, Map.of("compression.type", codec));

    produce("a".repeat(500)).exits(0);

    assertThat(records()).containsExactly("0 null " + "a".repeat(500));
  }

  /** Each character of the text stands for one byte. */
  private Outcome produce(String bytes, Object... options) throws IOException {
    return produce(Pipelines.ingest(directory, topic, BROKER.address()), bytes, options);
  }

  /** Sends to a pipeline with a topic pattern. A T stands for the prefix of its topics. */
  private Outcome produceMany(String lines, Object... options) throws IOException {
    String yaml =
        """
        name: p
        job: ingest
        source: {topic-pattern: '%s[.](.+)', format: debezium-json, brokers: '%s'}
        table: {name: 'mirror.{1}'}
        """
            .formatted(topic, BROKER.address());
    return produce(
        Files.writeString(directory.resolve("many.yaml"), yaml),
        lines.replace("T", topic),
        options);
  }

  private Outcome produce(Path pipeline, String bytes, Object... options) throws IOException {
    Path input = Files.writeString(directory.resolve("input"), bytes, ISO_8859_1);
    return new Cli(directory.resolve("home"))
        .run(
            Stream.concat(Stream.of("produce", pipeline, input), Arrays.stream(options)).toArray());
  }

  private List<String> records() throws IOException {
    return records(topic);
  }

  private static List<String> records(String name) throws IOException {
    return BROKER.read(name).stream()
        .map(record -> record.partition() + " " + text(record.key()) + " " + text(record.value()))
        .toList();
  }

  private static String text(byte[] bytes) {
    return bytes == null ? "null" : new String(bytes, ISO_8859_1);
  }
}
