package io.tidewater.cli.privacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** All that a plain Kafka consumer gets from side topics: keys, values and headers. */
final class SideTopicText {
  private SideTopicText() {}

  static String of(TestBroker broker, TestPipeline pipeline) throws IOException {
    return of(broker, List.of(pipeline.name() + ".dead", pipeline.name() + ".repair"));
  }

  static String of(TestBroker broker, List<String> topics) throws IOException {
    var text = new StringJoiner("\n");
    for (String topic : topics) {
      for (ConsumerRecord<byte[], byte[]> record : broker.read(topic)) {
        Stream.concat(
                Stream.of(record.key(), record.value()),
                Stream.of(record.headers().toArray()).map(header -> header.value()))
            .forEach(bytes -> text.add(bytes == null ? "" : new String(bytes, ISO_8859_1)));
      }
    }
    return text.toString();
  }
}
