package io.tidewater.cli.topic;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.side.internal.SideConsumer;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Prints a pipeline's records in a side topic as JSON lines, each source record once. */
public final class SideTopicPrinter {
  private final JsonGenerator json;
  private final SideOwner owner;
  private final Map<Origin, Roaring64NavigableMap> printedOffsets = new HashMap<>();
  private @Nullable TopicException firstUnreadable;
  private @Nullable SealException firstSealed;
  private long unreadable;
  private long ofOthers;

  private record Origin(String topic, int epoch, int partition) {}

  private SideTopicPrinter(JsonGenerator json, SideOwner owner) {
    this.owner = owner;
    this.json = json;
  }

  /** Prints every record that it can read, and then fails if there were others. */
  public static void print(KafkaAccess kafka, String topic, SideOwner owner, Terminal terminal)
      throws IOException {
    try (JsonGenerator json = terminal.json()) {
      var printer = new SideTopicPrinter(json, owner);
      SideConsumer.read(kafka, topic, printer::visit);
      if (printer.ofOthers > 0) {
        terminal.note(
            "Records that are meant for other tables were left out: " + printer.ofOthers + ".");
      }
      if (printer.firstUnreadable != null) {
        throw CommandException.failed(
            "%s. Records left out: %s."
                .formatted(printer.firstUnreadable.getMessage(), printer.unreadable));
      }
      if (printer.firstSealed != null) {
        String why = String.valueOf(printer.firstSealed.getMessage());
        // Reading the reasons takes no secret, but a wrong one is a mistake.
        if (owner.seal().hasSecret()) {
          throw CommandException.failed(why);
        }
        terminal.note(why);
      }
    }
  }

  private void visit(ConsumerRecord<byte[], byte[]> record) throws IOException {
    SideFormat.Stored stored;
    try {
      stored = SideFormat.read(record);
    } catch (TopicException e) {
      if (unreadable++ == 0) {
        firstUnreadable = e;
      }
      return;
    }
    if (!stored.isOf(owner)) {
      ofOthers++;
      return;
    }
    KafkaRecord source = stored.record().source();
    Roaring64NavigableMap printed =
        printedOffsets.computeIfAbsent(
            new Origin(source.topic(), source.epoch(), source.partition()),
            origin -> new Roaring64NavigableMap());
    if (!printed.contains(source.offset())) {
      printed.addLong(source.offset());
      write(opened(stored));
    }
  }

  /** Without the right secret, a record's place and reason are still worth showing. */
  private SideFormat.Stored opened(SideFormat.Stored stored) {
    try {
      return owner.seal().open(stored);
    } catch (SealException e) {
      firstSealed = firstSealed == null ? e : firstSealed;
      return stored.with(null, null);
    }
  }

  private void write(SideFormat.Stored stored) throws IOException {
    KafkaRecord source = stored.record().source();
    json.writeStartObject();
    json.writeStringField("topic", source.topic());
    json.writeNumberField("partition", source.partition());
    json.writeNumberField("offset", source.offset());
    if (source.epoch() != 0) {
      json.writeNumberField("epoch", source.epoch());
    }
    json.writeStringField("reason", stored.record().reason());
    writeBytes("key", source.key());
    writeBytes("value", source.value());
    HeadersJson.write(json, source.headers());
    if (stored.omitted() != Omitted.NOTHING) {
      json.writeStringField("omitted", stored.omitted().text());
    }
    if (!stored.protection().isEmpty()) {
      json.writeStringField("protection", stored.isSealed() ? "sealed" : stored.protection());
    }
    json.writeEndObject();
    json.writeRaw('\n');
  }

  private void writeBytes(String name, byte @Nullable [] bytes) throws IOException {
    if (bytes == null) {
      json.writeNullField(name);
      return;
    }
    Optional<String> text = Utf8.decode(bytes);
    if (text.isPresent()) {
      json.writeStringField(name, text.get());
    } else {
      json.writeBinaryField(name + "_base64", bytes);
    }
  }
}
