package io.tidewater.testing.support.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.tidewater.broker.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A broker that all tests in the JVM share, one for each set of extra settings. It is used through
 * Kafka's own clients, so that every module's tests can depend on it.
 *
 * <pre>{@code @RegisterExtension static final BrokerFixture BROKER = new BrokerFixture();}</pre>
 */
public class BrokerFixture implements BeforeAllCallback {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(10);
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Map<String, String> settings = new HashMap<>();
  private @Nullable Running running;

  private record Running(EmbeddedBroker broker, Path directory) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      broker.close();
      Utils.delete(directory.toFile());
    }
  }

  public BrokerFixture() {
    this(Map.of());
  }

  public BrokerFixture(Map<String, String> extraSettings) {
    settings.put("create.topic.policy.class.name", ForbiddenTopic.class.getName());
    settings.putAll(extraSettings);
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    running =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.create(BrokerFixture.class))
            .getOrComputeIfAbsent(settings, BrokerFixture::start, Running.class);
  }

  public String address() {
    return requireNonNull(running, "Use @RegisterExtension on a static field").broker().address();
  }

  /** A name for a topic or a pipeline that no other test has. */
  public String newName() {
    return "test-" + NAMES.incrementAndGet();
  }

  /** Creates a topic with a new name, and returns the name. */
  public String newTopic(int partitions, Map<String, String> topicSettings) {
    String topic = newName();
    createTopic(topic, partitions, topicSettings);
    return topic;
  }

  /** Creates a topic, and waits until clients can see it. */
  public void createTopic(String topic, int partitions, Map<String, String> topicSettings) {
    var request = new NewTopic(topic, Optional.of(partitions), Optional.empty());
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      var created = admin.createTopics(List.of(request.configs(topicSettings))).all();
      created.toCompletionStage().toCompletableFuture().join();
      await()
          .atMost(PATIENCE)
          .pollInterval(POLL)
          .ignoreExceptionsMatching(e -> e.getCause() instanceof UnknownTopicOrPartitionException)
          .until(() -> !admin.describeTopics(List.of(topic)).allTopicNames().get().isEmpty());
    }
  }

  /** The committed records, by partition and then by offset. A missing topic has none. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    Map<String, Object> properties =
        Map.of(
            "bootstrap.servers",
            address(),
            "isolation.level",
            "read_committed",
            "fetch.max.wait.ms",
            10);
    var bytes = new ByteArrayDeserializer();
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (var consumer = new KafkaConsumer<>(properties, bytes, bytes)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      await()
          .atMost(PATIENCE)
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                if (ends.entrySet().stream()
                    .allMatch(end -> consumer.position(end.getKey()) >= end.getValue())) {
                  return true;
                }
                consumer.poll(POLL).forEach(records::add);
                return false;
              });
    }
    records.sort(Comparator.comparingInt(ConsumerRecord::partition));
    return records;
  }

  /** All that a plain consumer gets from these topics: keys, values and headers. */
  public String text(List<String> topics) {
    var text = new StringJoiner("\n");
    for (String topic : topics) {
      for (ConsumerRecord<byte[], byte[]> record : read(topic)) {
        Stream.concat(
                Stream.of(record.key(), record.value()),
                Stream.of(record.headers().toArray()).map(header -> header.value()))
            .forEach(bytes -> text.add(bytes == null ? "" : new String(bytes, ISO_8859_1)));
      }
    }
    return text.toString();
  }

  private static Running start(Map<String, String> settings) {
    try {
      Path directory = Files.createTempDirectory("tidewater-broker");
      return new Running(EmbeddedBroker.start(directory.resolve("data"), settings), directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
