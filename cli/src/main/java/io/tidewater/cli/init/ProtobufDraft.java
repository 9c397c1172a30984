package io.tidewater.cli.init;

import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.DraftTopics;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.recognition.FormatGuesser;
import io.tidewater.operators.format.internal.recognition.ProtobufChanges;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.json.JsonEncoding;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sample of Protobuf. Its fields have no names without their schema, so the file has no columns,
 * and variables stand for where the schema is.
 */
final class ProtobufDraft {
  private static final int MAX_EXAMINED = 1_000;

  private final PipelineNames names;
  private final List<String> topics;
  private final boolean isFramed;
  private final boolean isChangeLog;
  private final boolean hasFramedKeys;

  private ProtobufDraft(List<KafkaRecord> records, List<String> topics, PipelineNames names) {
    this.names = names;
    this.topics = topics;
    this.isFramed =
        isMostly(records, record -> startOf(record.value(), record, SchemaRole.VALUE).isPresent());
    this.isChangeLog = isMostly(records, ProtobufDraft::isChange);
    this.hasFramedKeys =
        records.stream()
            .allMatch(record -> startOf(record.key(), record, SchemaRole.KEY).isPresent());
  }

  /** Empty unless most of the sample's first values are Protobuf. */
  static Optional<ProtobufDraft> of(Sample sample, PipelineNames names) {
    var guesser = new FormatGuesser("json", new JsonEncoding().newReader());
    List<KafkaRecord> first =
        sample
            .records()
            .filter(record -> record.value() != null)
            .limit(MAX_EXAMINED)
            .map(
                record ->
                    new KafkaRecord(
                        "", 0, 0, 0, -1, record.key(), record.value(), null, record.headers()))
            .toList();
    List<KafkaRecord> records =
        first.stream()
            .filter(record -> guesser.otherFormatOf(record).equals(Optional.of("protobuf")))
            .toList();
    List<String> topics =
        sample
            .records()
            .flatMap(record -> Stream.ofNullable(record.topic()))
            .filter(SamplePart.TOPIC.asMatchPredicate())
            .distinct()
            .toList();
    return 2 * records.size() > first.size()
        ? Optional.of(new ProtobufDraft(records, topics, names))
        : Optional.empty();
  }

  /** What the user must supply before the file can be used. */
  String needs() {
    return isFramed
        ? "The sample is Protobuf with schema ids. Set SCHEMA_REGISTRY_URL to your schema registry's address, or write that in the file."
        : "The sample is Protobuf without schema ids. Set PROTO_FILE to its .proto file and PROTO_MESSAGE to the message's name, or write those in the file.";
  }

  void write(YamlWriter yaml) {
    // A file names one message, which other topics are unlikely to share.
    Optional<String> pattern =
        isFramed && topics.size() > 1 ? DraftTopics.of(topics).closedPattern() : Optional.empty();
    yaml.comment(0, needs());
    yaml.comment(0, "The columns come from the schema, and follow it as it changes.");
    yaml.comment(
        0, "`tidewater check PIPELINE --envelope --sample FILE` shows the rows that this gives.");
    yaml.gap();
    names.writeName(yaml);
    writeJob(yaml);
    PipelineNames.writeSource(
        pattern
            .map(text -> "topic-pattern: " + YamlWriter.value(text))
            .orElse(
                "topics: "
                    + YamlWriter.list(List.of(topics.isEmpty() ? names.topic() : topics.get(0)))),
        yaml);
    if (pattern.isEmpty() && topics.size() > 1) {
      yaml.comment(1, "The sample has other topics too. Give each its own pipeline.");
    }
    writeFormat(yaml);
    if (!isChangeLog) {
      yaml.gap();
      yaml.line(0, "event-time: {column: _kafka_timestamp}", "or a timestamp field of the message");
    }
    yaml.gap();
    yaml.line(0, "table:");
    yaml.line(1, "name: " + YamlWriter.value(pattern.isPresent() ? "default.{1}" : names.table()));
  }

  private void writeJob(YamlWriter yaml) {
    if (isChangeLog && hasFramedKeys) {
      yaml.line(0, "job: upsert", "the key is that of the Kafka records");
    } else {
      yaml.line(0, "job: ingest");
      yaml.comment(
          0,
          "To keep only the newest row of each key, set job to upsert and name the key's fields:");
      yaml.comment(0, "upsert: {key: [id]}");
    }
  }

  private void writeFormat(YamlWriter yaml) {
    yaml.line(1, "format: " + (isChangeLog ? "debezium-protobuf" : "protobuf"));
    if (isChangeLog && !hasFramedKeys) {
      yaml.line(1, "key-format: string", "the sample has no Protobuf keys");
    }
    if (isFramed) {
      yaml.line(1, "schema-registry: ${SCHEMA_REGISTRY_URL}");
    } else {
      yaml.line(1, "protobuf:");
      yaml.line(2, "file: ${PROTO_FILE}", "from the folder of this file");
      yaml.line(2, "message: ${PROTO_MESSAGE}", "such as shop.Order");
    }
  }

  private static boolean isMostly(List<KafkaRecord> records, Predicate<KafkaRecord> test) {
    return 2 * records.stream().filter(test).count() > records.size();
  }

  private static boolean isChange(KafkaRecord record) {
    byte[] value = Objects.requireNonNull(record.value());
    return startOf(value, record, SchemaRole.VALUE)
        .filter(start -> ProtobufChanges.isOne(value, start))
        .isPresent();
  }

  /** Where the message begins; empty if nothing names its schema. */
  private static Optional<Integer> startOf(
      byte @Nullable [] bytes, KafkaRecord record, SchemaRole role) {
    try {
      return bytes == null
          ? Optional.empty()
          : Optional.of(ProtobufFrame.of(bytes, record, role).start());
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }
}
