package io.tidewater.cli.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A fixture's catalog, tables, savepoints and topics, in one file. It is a zip that is compressed
 * as a whole, since its small files are much alike.
 */
record Archive(Path file) {
  private static final String TOPICS = "topics.json";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern COMMIT_TIME =
      Pattern.compile("(\"(?:timestamp|last-updated)-ms\":)(\\d+)");

  record Topic(String name, String id, List<Message> messages) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Message(
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Map<String, byte[]> headers) {}

  /**
   * Stores all that is under the root, and those of the topics that exist. Each has one partition.
   */
  void write(Path root, TestBroker broker, List<String> topics) throws IOException {
    JSON.writeValue(root.resolve(TOPICS).toFile(), dump(broker, topics));
    try (Stream<Path> files = Files.walk(root);
        var zip = new ZipOutputStream(new GZIPOutputStream(Files.newOutputStream(file)))) {
      zip.setLevel(Deflater.NO_COMPRESSION);
      for (Path each : files.filter(Files::isRegularFile).sorted().toList()) {
        byte[] bytes = Files.readAllBytes(each);
        assertThat(new String(bytes, ISO_8859_1).contains(root.getParent().toString()))
            .as("whether %s has a path of this machine", each)
            .isFalse();
        zip.putNextEntry(new ZipEntry(root.relativize(each).toString()));
        zip.write(bytes);
      }
    }
  }

  /** Puts the files under the root, and the topics on the broker. */
  void putInPlace(Path root, TestBroker broker) throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    try (var zip = new ZipInputStream(new GZIPInputStream(Files.newInputStream(file)))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        files.put(entry.getName(), zip.readAllBytes());
      }
    }
    Map<String, String> ids = new HashMap<>();
    for (Topic topic : JSON.readValue(files.remove(TOPICS), Topic[].class)) {
      ids.put(topic.id, create(topic, broker));
    }
    for (Map.Entry<String, byte[]> stored : files.entrySet()) {
      String content = new String(stored.getValue(), ISO_8859_1);
      // Kafka lets nobody choose a topic's id. All ids have one length, so no format is disturbed.
      for (Map.Entry<String, String> id : ids.entrySet()) {
        content = content.replace(id.getKey(), id.getValue());
      }
      Path target = root.resolve(stored.getKey());
      Files.createDirectories(target.getParent());
      Files.writeString(
          target,
          stored.getKey().endsWith(".metadata.json") ? notAhead(content) : content,
          ISO_8859_1);
    }
  }

  /** Iceberg commits to no table whose last commit is ahead of the clock. */
  private static String notAhead(String metadata) {
    long now = System.currentTimeMillis();
    return COMMIT_TIME
        .matcher(metadata)
        .replaceAll(time -> time.group(1) + Math.min(now, Long.parseLong(time.group(2))));
  }

  private static List<Topic> dump(TestBroker broker, List<String> names) throws IOException {
    List<Topic> dumped = new ArrayList<>();
    try (var topics = new Topics(broker.kafka())) {
      for (String name : names.stream().filter(each -> topics.partitions(each) > 0).toList()) {
        List<Message> messages = new ArrayList<>();
        for (var record : broker.read(name)) {
          Map<String, byte[]> headers = new LinkedHashMap<>();
          record.headers().forEach(header -> headers.put(header.key(), header.value()));
          messages.add(new Message(record.timestamp(), record.key(), record.value(), headers));
        }
        dumped.add(new Topic(name, topics.id(name), messages));
      }
    }
    return dumped;
  }

  /** Returns its new id. */
  private static String create(Topic topic, TestBroker broker) {
    try (var topics = new Topics(broker.kafka())) {
      topics.create(topic.name, Optional.of(1), Map.of());
      send(broker, topic.name, topic.messages);
      return topics.id(topic.name);
    }
  }

  static void send(TestBroker broker, String topic, List<Message> messages) {
    try (var producer =
        new KafkaProducer<>(
            Map.<String, Object>of("bootstrap.servers", broker.address()),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      for (Message message : messages) {
        List<Header> headers = new ArrayList<>();
        message.headers.forEach((name, value) -> headers.add(new RecordHeader(name, value)));
        assertThat(
                producer.send(
                    new ProducerRecord<>(
                        topic, 0, message.timestamp, message.key, message.value, headers)))
            .succeedsWithin(Duration.ofMinutes(1));
      }
    }
  }
}
