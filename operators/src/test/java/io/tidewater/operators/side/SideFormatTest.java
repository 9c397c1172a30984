package io.tidewater.operators.side;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.kafka.TopicException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;

class SideFormatTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final byte[] KEY = HEX.parseHex("00ff");
  private static final byte[] VALUE = HEX.parseHex("7bc328");
  private static final KafkaRecord SOURCE =
      new KafkaRecord(
          "orders", 3, 5_000_000_000L, 2, -1, KEY, VALUE, PartitionMemory.outOfTurn(""));
  private static final SideRecord RECORD = new SideRecord(SOURCE, "é?");

  // Topics hold these bytes for good: add a version, and never edit this one.
  private static final List<String> VERSION_1 =
      List.of(
          "tidewater.version=31",
          "tidewater.topic=6f7264657273",
          "tidewater.partition=33",
          "tidewater.offset=35303030303030303030",
          "tidewater.epoch=32",
          "tidewater.timestamp=2d31",
          "tidewater.reason=c3a93f");

  @Test
  void writesAndReadsVersion2() {
    var record = new SideRecord(SOURCE.with(PartitionMemory.outOfTurn("m")), RECORD.reason());
    var written =
        SideFormat.write(
            "dead", new SideFormat.Stored(record, Omitted.NOTHING, List.of("a", "b"), ""));
    var fetched = new ConsumerRecord<>("dead", 0, 7, KEY, VALUE);
    written.headers().forEach(fetched.headers()::add);

    assertThat(SideFormat.read(fetched).record()).isEqualTo(record);
    assertThat(SideFormat.read(fetched).tables()).containsExactly("a", "b");

    assertThat(written.key()).isEqualTo(KEY);
    assertThat(written.value()).isEqualTo(VALUE);
    assertThat(Arrays.stream(written.headers().toArray()))
        .map(header -> header.key() + "=" + HEX.formatHex(header.value()))
        .isEqualTo(
            Stream.of(
                    List.of("tidewater.version=32"),
                    VERSION_1.subList(1, VERSION_1.size()),
                    List.of("tidewater.memory=6d", "tidewater.tables=612c62"))
                .flatMap(List::stream)
                .toList());
  }

  @Test
  void theSourcesHeadersAreNeverTakenForOurs() {
    List<Header> headers =
        Stream.of("trace", "tidewater.offset", "tidewater.omitted", "tidewater.source.x", "trace")
            .<Header>map(name -> new RecordHeader(name, KEY))
            .toList();
    var stored = new SideFormat.Stored(RECORD, Omitted.NOTHING).withHeaders(headers);
    var fetched = new ConsumerRecord<>("dead", 0, 7, KEY, VALUE);
    SideFormat.write("dead", stored).headers().forEach(fetched.headers()::add);

    assertThat(SideFormat.read(fetched)).isEqualTo(stored);
    assertThat(fetched.headers().lastHeader("trace").value()).isEqualTo(KEY);
    assertThat(
            SideFormat.write("dead", stored.omitting(Omitted.KEY_AND_VALUE))
                .headers()
                .lastHeader("trace"))
        .isNull();
  }

  @Test
  void readsVersion1() {
    assertThat(SideFormat.read(version1()))
        .isEqualTo(new SideFormat.Stored(RECORD, Omitted.NOTHING));
    assertThat(SideFormat.read(with("tidewater.omitted", "value")).omitted())
        .isEqualTo(Omitted.VALUE);
    assertThat(SideFormat.read(with("tidewater.omitted", "key,value")).omitted())
        .isEqualTo(Omitted.KEY_AND_VALUE);
  }

  @Test
  void refusesWhatItCannotRead() {
    assertThatThrownBy(() -> SideFormat.read(with("tidewater.version", "3")))
        .isInstanceOf(TopicException.class)
        .hasMessageContainingAll("offset 7 of topic dead", "version 3");
    assertThatThrownBy(() -> SideFormat.read(with("tidewater.offset", "x")))
        .hasMessageContaining("no whole number in header tidewater.offset");
    assertThatThrownBy(() -> SideFormat.read(new ConsumerRecord<>("dead", 0, 7, KEY, VALUE)))
        .hasMessageContaining("no header tidewater.version");
  }

  @Test
  void cutsALongReasonBetweenCharacters() {
    var written =
        SideFormat.write(
            "dead",
            new SideFormat.Stored(new SideRecord(SOURCE, "🌊".repeat(9_000)), Omitted.NOTHING));

    assertThat(written.headers().lastHeader("tidewater.reason").value())
        .hasSizeLessThan(SideFormat.HEADER_BYTES / 2)
        .asString(UTF_8)
        .isEqualTo("🌊".repeat(1_999) + "…");
  }

  private static ConsumerRecord<byte[], byte[]> version1() {
    var record = new ConsumerRecord<>("dead", 0, 7, KEY, VALUE);
    for (String header : VERSION_1) {
      String[] parts = header.split("=", 2);
      record.headers().add(parts[0], HEX.parseHex(parts[1]));
    }
    return record;
  }

  private static ConsumerRecord<byte[], byte[]> with(String header, String text) {
    var record = version1();
    record.headers().add(header, text.getBytes(UTF_8));
    return record;
  }
}
