package io.tidewater.cli.topic;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.many.SideAddressee;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.side.internal.SideConsumer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Prints a pipeline's records in a side topic as JSON lines, each source record once. */
public final class SideTopicPrinter {
  private final JsonGenerator json;
  private final List<SideAddressee> addressees;
  private final boolean namesTables;
  private final Map<Origin, Roaring64NavigableMap> printedOffsets = new HashMap<>();
  private @Nullable TopicException firstUnreadable;
  private @Nullable SealException firstSealed;
  private long unreadable;
  private long ofOthers;

  private record Origin(@Nullable String table, String topic, int epoch, int partition) {}

  private SideTopicPrinter(
      JsonGenerator json, List<SideAddressee> addressees, boolean namesTables) {
    this.addressees = addressees;
    this.namesTables = namesTables;
    this.json = json;
  }

  /** Prints every record that it can read, and then fails if there were others. */
  public static void print(KafkaAccess kafka, String topic, SideOwner owner, Terminal terminal)
      throws IOException {
    try (JsonGenerator json = terminal.json()) {
      new SideTopicPrinter(json, List.of(new SideAddressee(null, owner)), false)
          .print(kafka, topic, terminal);
    }
  }

  /**
   * The same for many tables. A source record is printed once for each table that it is meant for.
   */
  public static void printForEach(
      KafkaAccess kafka, String topic, List<SideAddressee> addressees, Terminal terminal)
      throws IOException {
    try (JsonGenerator json = terminal.json()) {
      new SideTopicPrinter(json, addressees, true).print(kafka, topic, terminal);
    }
  }

  private void print(KafkaAccess kafka, String topic, Terminal terminal) throws IOException {
    SideConsumer.read(kafka, topic, this::visit);
    if (ofOthers > 0) {
      terminal.note("Records that are meant for other tables were left out: " + ofOthers + ".");
    }
    if (firstUnreadable != null) {
      throw CommandException.failed(
          "%s. Records left out: %s.".formatted(firstUnreadable.getMessage(), unreadable));
    }
    if (firstSealed != null) {
      String why = String.valueOf(firstSealed.getMessage());
      // Reading the reasons takes no secret, but a wrong one is a mistake.
      if (seal().hasSecret()) {
        throw CommandException.failed(why);
      }
      terminal.note(why);
    }
  }

  private Seal seal() {
    return addressees.get(0).owner().seal();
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
    SideAddressee addressee =
        addressees.stream().filter(each -> stored.isOf(each.owner())).findFirst().orElse(null);
    if (addressee == null) {
      ofOthers++;
      return;
    }
    KafkaRecord source = stored.record().source();
    Roaring64NavigableMap printed =
        printedOffsets.computeIfAbsent(
            new Origin(addressee.table(), source.topic(), source.epoch(), source.partition()),
            origin -> new Roaring64NavigableMap());
    if (!printed.contains(source.offset())) {
      printed.addLong(source.offset());
      write(addressee.table(), opened(stored));
    }
  }

  /** Without the right secret, a record's place and reason are still worth showing. */
  private SideFormat.Stored opened(SideFormat.Stored stored) {
    try {
      return seal().open(stored);
    } catch (SealException e) {
      firstSealed = firstSealed == null ? e : firstSealed;
      return stored.with(null, null);
    }
  }

  private void write(@Nullable String table, SideFormat.Stored stored) throws IOException {
    KafkaRecord source = stored.record().source();
    json.writeStartObject();
    if (namesTables) {
      json.writeStringField("table", table);
    }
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
