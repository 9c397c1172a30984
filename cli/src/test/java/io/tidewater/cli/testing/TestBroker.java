package io.tidewater.cli.testing;

import io.tidewater.cli.broker.EmbeddedBroker;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A broker that all tests in the JVM share, one for each set of extra settings.
 *
 * <pre>{@code @RegisterExtension static final TestBroker BROKER = new TestBroker();}</pre>
 */
public final class TestBroker implements BeforeAllCallback {
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Map<String, String> extraSettings;
  private Running running;

  private record Running(EmbeddedBroker broker, Path directory) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      broker.close();
      Utils.delete(directory.toFile());
    }
  }

  public TestBroker() {
    this(Map.of());
  }

  public TestBroker(Map<String, String> extraSettings) {
    this.extraSettings = extraSettings;
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    running =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.create(TestBroker.class))
            .getOrComputeIfAbsent(extraSettings, TestBroker::start, Running.class);
  }

  public String address() {
    return running.broker().address();
  }

  public KafkaAccess kafka() {
    return new KafkaAccess(address(), Map.of());
  }

  /** A name for a topic or a pipeline that no other test has. */
  public String newName() {
    return "test-" + NAMES.incrementAndGet();
  }

  /** Creates a topic and returns its name. */
  public String newTopic(int partitions, Map<String, String> settings) {
    String topic = newName();
    try (var topics = new Topics(kafka())) {
      topics.create(topic, Optional.of(partitions), settings);
    }
    return topic;
  }

  /** The committed records, by partition and then by offset. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) throws IOException {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    TopicReader.read(kafka(), topic, records::add);
    return records;
  }

  private static Running start(Map<String, String> extraSettings) {
    try {
      Path directory = Files.createTempDirectory("tidewater-broker");
      return new Running(EmbeddedBroker.start(directory.resolve("data"), extraSettings), directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
