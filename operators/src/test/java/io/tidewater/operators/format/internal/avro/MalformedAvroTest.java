package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import java.util.HexFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MalformedAvroTest {
  @AutoClose private static final FakeRegistry REGISTRY = new FakeRegistry();

  private final Encoding.Reader reader =
      new AvroEncoding(RegistryAccess.at(REGISTRY.url())).newReader();

  @ParameterizedTest
  @CsvSource({
    "'', too short",
    "00000000, too short",
    "0100000001, not the magic 0",
    "7b7d, 'for JSON, change source.format'",
    "00ffffffff, id is negative"
  })
  void theFrameIsChecked(String hex, String reason) {
    assertRefused(HexFormat.of().parseHex(hex), reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'long'                           | ""                     | a.b: the data ends too early
          'long'                           | 80                     | a.b: the data ends too early
          'double'                         | 0000                   | a.b: the data ends too early
          'long'                           | 0000                   | bytes after the end
          'long'                           | ffffffffffffffffffff01 | a.b: the data is malformed
          'int'                            | 8080808010             | a.b: an int has more than 32
          'boolean'                        | 02                     | a.b: a boolean is neither
          'string'                         | 01                     | a.b: a length is negative
          'string'                         | feffffff0f             | a.b: the data ends too early
          'bytes'                          | feffffffffffffffff01   | a.b: the data ends too early
          'string'                         | 04c080                 | a.b: a string is invalid UTF-8
          {'type':'map','values':'null'}   | 0202ff00               | a.b: a string is invalid UTF-8
          ['null','int']                   | 04                     | a.b: there is no such union
          {'type':'array','items':'null'}  | feffffff0f00           | a.b: it counts more items
          {'type':'array','items':'null'}  | 80f10480f10400         | a.b: it counts more items
          {'type':'array','items':'null'}  | ffffffffffffffffff0100 | a.b: it counts more items
          {'type':'enum','name':'E','symbols':['A']}    | 02        | a.b: there is no such enum
          {'type':'fixed','name':'F','size':2000000000} | 00        | a.b: the data ends too early
          {'type':'bytes','logicalType':'decimal'}      | 00        | a.b: a decimal has no bytes
          """)
  void theReasonNamesTheField(String type, String hex, String reason) {
    String schema = record("R", field("a", record("A", field("b", type))));

    assertRefused(AvroRecords.fromHex(REGISTRY.add(schema), hex), reason);
  }

  @Test
  void blocksMayGiveTheirSize() throws Exception {
    int id = REGISTRY.add(json("{'type':'array','items':'int'}"));

    assertThat(AvroRecords.text(reader.read(AvroRecords.fromHex(id, "03040204020600"))))
        .isEqualTo("[1,2,3]");
  }

  @Test
  void nestingIsLimited() {
    int list = REGISTRY.add(record("Node", field("next", "['null','Node']")));
    int endless = REGISTRY.add(record("Node", field("next", "'Node'")));

    assertRefused(AvroRecords.fromHex(list, "02".repeat(100_000) + "00"), "deeper than 500 levels");
    assertRefused(AvroRecords.fromHex(endless, ""), "deeper than 500 levels");
  }

  @Test
  void theOutputIsLimited() {
    String wordy = record("R", field("n".repeat(2000), "'null'"));
    int id = REGISTRY.add(json("{'type':'array','items':" + wordy + "}"));

    assertRefused(AvroRecords.fromHex(id, "80f10400"), "passes the limit of 64 MiB");
  }

  @Test
  void aSchemaThatDoublesAtEachLevelIsRefused() {
    String schema = record("R0", field("a", "'int'"));
    for (int i = 1; i < 40; i++) {
      schema = record("R" + i, field("a", schema), field("b", "'R" + (i - 1) + "'"));
    }

    assertRefused(AvroRecords.fromHex(REGISTRY.add(schema), "00"), "limit of 50000 types");
  }

  private void assertRefused(byte[] value, String reason) {
    assertThatThrownBy(() -> reader.read(value))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }
}
