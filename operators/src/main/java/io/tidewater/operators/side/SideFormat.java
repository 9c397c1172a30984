package io.tidewater.operators.side;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.kafka.TopicException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * How a record is laid out in a side topic.
 *
 * <p>Version 1: the key and value are the source's bytes. The headers {@code tidewater.version},
 * {@code .topic}, {@code .partition}, {@code .offset}, {@code .epoch}, {@code .timestamp} and
 * {@code .reason} are UTF-8 text, as are {@code .watermark} on a late record and {@code .omitted}
 * on one that was too large. Version 2 adds {@code .memory}, if the decoder had one, and {@code
 * .tables}, the comma-separated ids of the tables that the record is meant for. The source's own
 * headers follow. One whose name begins with {@code tidewater.} gets {@code tidewater.source.} in
 * front. With {@code .protection}, the key, value and headers are not the source's, but {@link Seal
 * sealed} or stripped of private fields.
 */
public final class SideFormat {
  /** A longer reason is cut to this many characters. */
  static final int MAX_REASON_CHARACTERS = 2_000;

  /** More than our own headers can take. */
  static final int HEADER_BYTES = 16 << 10;

  /** The protection of a record whose dropped fields were taken out. */
  public static final String STRIPPED = "stripped";

  private static final String VERSION = "2";
  private static final String PREFIX = "tidewater.";

  private static final String ESCAPE = PREFIX + "source.";

  private SideFormat() {}

  /**
   * A record read from a side topic. The parts that were omitted are null in it.
   *
   * @param tables as in {@link SideTopic}
   * @param protection empty if the key and value are the source's bytes
   */
  public record Stored(SideRecord record, Omitted omitted, List<String> tables, String protection) {

    /** One that does not say whose it is. */
    public Stored(SideRecord record, Omitted omitted) {
      this(record, omitted, List.of(), "");
    }

    /** Whether it takes {@link Seal#open} to read its key and value. */
    public boolean isSealed() {
      return protection.startsWith(Seal.PREFIX);
    }

    /** The same, with another key and value. */
    public Stored with(byte @Nullable [] key, byte @Nullable [] value) {
      KafkaRecord old = record.source();
      var source =
          new KafkaRecord(
              old.topic(),
              old.partition(),
              old.offset(),
              old.epoch(),
              old.timestamp(),
              key,
              value,
              old.memory(),
              old.headers());
      return new Stored(
          new SideRecord(source, record.reason(), record.judgedAt()), omitted, tables, protection);
    }

    /** The same, with another reason. */
    public Stored because(String reason) {
      return new Stored(
          new SideRecord(record.source(), reason, record.judgedAt()), omitted, tables, protection);
    }

    /** The same, with other headers of the source's. */
    public Stored withHeaders(List<Header> headers) {
      return new Stored(
          new SideRecord(record.source().withHeaders(headers), record.reason(), record.judgedAt()),
          omitted,
          tables,
          protection);
    }

    /** The same, marked as lacking this. */
    public Stored omitting(Omitted what) {
      return new Stored(record, what, tables, protection);
    }

    /** The same, marked as protected in this way. */
    public Stored protectedAs(String way) {
      return new Stored(record, omitted, tables, way);
    }

    /** Only its place in the source, by which it is still counted and accounted for. */
    public Stored erased() {
      KafkaRecord source = with(null, null).record.source().with(null).withHeaders(List.of());
      return new Stored(new SideRecord(source, Omitted.ERASED.text()), Omitted.ERASED, tables, "");
    }

    /** Whether that pipeline wrote it. */
    public boolean isOf(SideOwner owner) {
      return owner.owns(tables, record.source().topic());
    }
  }

  /** Lays a record out for a side topic. */
  public static ProducerRecord<byte[], byte[]> write(String topic, Stored stored) {
    SideRecord record = stored.record();
    Omitted omitted = stored.omitted();
    List<String> tables = stored.tables();
    KafkaRecord source = record.source();
    var result =
        new ProducerRecord<byte[], byte[]>(
            topic,
            omitted == Omitted.KEY_AND_VALUE ? null : source.key(),
            omitted == Omitted.NOTHING ? source.value() : null);
    put(result, "version", VERSION);
    put(result, "topic", source.topic());
    put(result, "partition", Integer.toString(source.partition()));
    put(result, "offset", Long.toString(source.offset()));
    put(result, "epoch", Integer.toString(source.epoch()));
    put(result, "timestamp", Long.toString(source.timestamp()));
    put(result, "reason", capped(record.reason()));
    if (record.judgedAt() != SideRecord.NOT_JUDGED) {
      put(result, "watermark", Long.toString(record.judgedAt()));
    }
    String memory = source.memoryText();
    if (!memory.isEmpty()) {
      put(result, "memory", memory);
    }

    if (!tables.isEmpty()) {
      put(result, "tables", String.join(",", tables));
    }
    if (omitted != Omitted.NOTHING) {
      put(result, "omitted", omitted.text());
    }
    if (!stored.protection().isEmpty()) {
      put(result, "protection", stored.protection());
    }
    if (omitted != Omitted.KEY_AND_VALUE) {
      for (Header header : source.headers()) {
        String name = header.key();
        result.headers().add(name.startsWith(PREFIX) ? ESCAPE + name : name, header.value());
      }
    }
    return result;
  }

  /**
   * Reads a record of a side topic.
   *
   * @throws TopicException if Tidewater did not write it, or wrote it in an unknown version
   */
  public static Stored read(ConsumerRecord<byte[], byte[]> record) {
    String version = text(record, "version");
    if (!version.equals("1") && !version.equals(VERSION)) {
      throw unreadable(
          record, "is in format version " + version + ", and this release reads up to " + VERSION);
    }
    var source =
        new KafkaRecord(
            text(record, "topic"),
            number(record, "partition", Integer::valueOf),
            number(record, "offset", Long::valueOf),
            number(record, "epoch", Integer::valueOf),
            number(record, "timestamp", Long::valueOf),
            record.key(),
            record.value(),
            PartitionMemory.outOfTurn(
                record.headers().lastHeader(PREFIX + "memory") == null
                    ? ""
                    : text(record, "memory")),
            sourceHeaders(record));
    long judgedAt =
        record.headers().lastHeader(PREFIX + "watermark") == null
            ? SideRecord.NOT_JUDGED
            : number(record, "watermark", Long::valueOf);
    List<String> tables =
        record.headers().lastHeader(PREFIX + "tables") == null
            ? List.of()
            : List.of(text(record, "tables").split(",", -1));
    return new Stored(
        new SideRecord(source, text(record, "reason"), judgedAt),
        omitted(record),
        tables,
        record.headers().lastHeader(PREFIX + "protection") == null
            ? ""
            : text(record, "protection"));
  }

  /** Whether something other than Tidewater wrote the record. */
  public static boolean isForeign(ConsumerRecord<byte[], byte[]> record) {
    return record.headers().lastHeader(PREFIX + "version") == null;
  }

  private static List<Header> sourceHeaders(ConsumerRecord<byte[], byte[]> record) {
    List<Header> headers = new ArrayList<>();
    for (Header header : record.headers()) {
      if (header.key().startsWith(ESCAPE)) {
        headers.add(new RecordHeader(header.key().substring(ESCAPE.length()), header.value()));
      } else if (!header.key().startsWith(PREFIX)) {
        headers.add(header);
      }
    }
    return List.copyOf(headers);
  }

  private static void put(ProducerRecord<byte[], byte[]> record, String name, String text) {
    record.headers().add(PREFIX + name, text.getBytes(UTF_8));
  }

  private static String capped(String reason) {
    if (reason.codePointCount(0, reason.length()) <= MAX_REASON_CHARACTERS) {
      return reason;
    }
    return reason.substring(0, reason.offsetByCodePoints(0, MAX_REASON_CHARACTERS - 1)) + "…";
  }

  private static Omitted omitted(ConsumerRecord<byte[], byte[]> record) {
    if (record.headers().lastHeader(PREFIX + "omitted") == null) {
      return Omitted.NOTHING;
    }
    String text = text(record, "omitted");
    return Arrays.stream(Omitted.values())
        .filter(omitted -> omitted.text().equals(text))
        .findAny()
        .orElseThrow(() -> unreadable(record, "has an unknown " + PREFIX + "omitted"));
  }

  private static String text(ConsumerRecord<byte[], byte[]> record, String name) {
    Header header = record.headers().lastHeader(PREFIX + name);
    if (header == null || header.value() == null) {
      throw unreadable(record, "has no header " + PREFIX + name);
    }
    return new String(header.value(), UTF_8);
  }

  private static <T> T number(
      ConsumerRecord<byte[], byte[]> record, String name, Function<String, T> parser) {
    try {
      return parser.apply(text(record, name));
    } catch (NumberFormatException e) {
      throw unreadable(record, "has no whole number in header " + PREFIX + name);
    }
  }

  private static TopicException unreadable(ConsumerRecord<byte[], byte[]> record, String why) {
    return new TopicException(
        "The record at offset %s of topic %s, partition %s, %s"
            .formatted(record.offset(), record.topic(), record.partition(), why),
        null);
  }
}
