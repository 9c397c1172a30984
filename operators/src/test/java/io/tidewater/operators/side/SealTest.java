package io.tidewater.operators.side;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SealTest {
  private final Seal seal = new Seal(() -> "pepper");

  @ParameterizedTest
  @CsvSource({"ann,ann@example.com", ",ann@example.com", "ann,", ",", "'',''"})
  void givesBackKeyAndValueAndShowsNeither(@Nullable String key, @Nullable String value) {
    Stored sealed = seal.close(record(7, key, value));
    KafkaRecord opened = new Seal(() -> "pepper").open(sealed).record().source();

    assertThat(opened.key()).isEqualTo(bytes(key));
    assertThat(opened.value()).isEqualTo(bytes(value));
    assertThat(sealed.record().source().value()).asString(ISO_8859_1).doesNotContain("ann@");
  }

  @Test
  void sealsTheHeadersToo() {
    List<Header> headers =
        List.of(new RecordHeader("who", bytes("ann")), new RecordHeader("é", null));
    Stored sealed = seal.close(record(7, "k", null).withHeaders(headers));

    assertThat(sealed.record().source().headers()).isEmpty();
    assertThat(seal.open(sealed).record().source().headers()).isEqualTo(headers);
  }

  @Test
  void equalKeysStayEqualAndEqualValuesDoNot() {
    KafkaRecord one = seal.close(record(7, "ann", "v")).record().source();
    KafkaRecord other = seal.close(record(7, "ann", "v")).record().source();

    assertThat(one.key()).isEqualTo(other.key()).isNotEqualTo(bytes("ann"));
    assertThat(one.value()).isNotEqualTo(other.value());
  }

  @Test
  void aValueThatFitOnlyCompressedStillFits() {
    String value = "abc".repeat(1_000_000);
    Stored sealed = seal.close(record(7, null, value));

    assertThat(sealed.record().source().value()).hasSizeLessThan(20_000);
    assertThat(seal.open(sealed).record().source().value()).asString(UTF_8).isEqualTo(value);
  }

  @Test
  void saysWhyItCannotOpen() {
    Stored sealed = seal.close(record(7, "k", "v"));
    Stored moved =
        record(8, null, null)
            .with(null, sealed.record().source().value())
            .protectedAs(sealed.protection());

    assertThatThrownBy(() -> Seal.NONE.open(sealed))
        .hasMessageContainingAll("offset 7 of orders-3", "TIDEWATER_SECRET is not set");
    assertThatThrownBy(() -> new Seal(() -> "salt").open(sealed))
        .hasMessageContaining("is another secret");
    assertThatThrownBy(() -> seal.open(moved)).hasMessageContaining("was altered");
  }

  // Topics hold such bytes for good. These were made with Python.
  @Test
  void opensTheDocumentedLayout() {
    Stored stored =
        record(7, null, null)
            .with(
                null,
                HexFormat.of()
                    .parseHex(
                        "000102030405060708090a0b3cf491826757af92165e39340900d4d1dd689f22826fda9ca60f0a"))
            .protectedAs("sealed:96cd298fd028eb7a");

    assertThat(seal.open(stored).record().source())
        .returns(bytes("k"), KafkaRecord::key)
        .returns(bytes("v"), KafkaRecord::value);
  }

  private static Stored record(long offset, @Nullable String key, @Nullable String value) {
    var source = new KafkaRecord("orders", 3, offset, 2, -1, bytes(key), bytes(value));
    return new Stored(new SideRecord(source, "why"), Omitted.NOTHING);
  }

  private static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
