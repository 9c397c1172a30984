package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.decode.ColumnType.Simple.LONG;
import static io.tidewater.operators.decode.ColumnType.Simple.STRING;
import static io.tidewater.operators.format.internal.rows.Fixtures.columns;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.shape;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bytes that are not one JSON object in UTF-8, or are past a limit. */
class MalformedInputTest {
  private final Decoder decoder =
      decoder(
          shape(
              UnknownFields.KEEP,
              Column.of("s", STRING),
              Column.of("n", LONG),
              Column.of("m", new MapOf(STRING, LONG))));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                      | it is empty
          `  `                    | it is blank
          []                      | expected a JSON object, found an array
          null                    | expected a JSON object, found null
          'text'                  | expected a JSON object, found "text"
          hello                   | invalid JSON
          {'n':1} x               | text after the end
          {'n':1}{}               | text after the end
          {'n':1}}                | text after the end
          {'n':1,}                | invalid JSON
          {'n':1                  | end-of-input
          {'x':{'y':[1,           | end-of-input
          {'n':1]                 | invalid JSON
          {'n':1 /* note */}      | invalid JSON
          {'n':+1}                | invalid JSON
          {'s':'\\x'}             | s: invalid JSON
          {'\\ud800':1}           | surrogate
          {'m':{'\\udc00':1}}     | surrogate
          """)
  void saysWhatIsMalformed(String text, String expected) {
    assertThat(refusal(json(text))).contains(expected).doesNotContain("Feature", "Source");
  }

  @ParameterizedTest
  @ValueSource(strings = {"c080", "e08080", "f0808080", "eda080", "f4908080", "ff", "80", "e282"})
  void namesTheFieldWithInvalidUtf8(String hex) {
    String bad = new String(HexFormat.of().parseHex(hex), ISO_8859_1);

    assertThat(refusal(("{\"n\":1,\"s\":\"a" + bad + "\"}").getBytes(ISO_8859_1)))
        .isEqualTo("s: invalid UTF-8 at byte 13");
    assertThat(refusal(("{\"n\":1}" + bad).getBytes(ISO_8859_1)))
        .isEqualTo("invalid UTF-8 at byte 7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16BE", "UTF-16LE", "UTF-32BE", "UTF-32LE"})
  void takesNoOtherEncoding(String charset) {
    assertThat(refusal("{\"n\":1}".getBytes(Charset.forName(charset)))).contains("invalid");
  }

  @Test
  void showsTheTextAtASyntaxFaultUnlessSomethingIsPrivate() {
    Column tokenized = Column.of("s", STRING).with(Fixtures.options("tokenized"));
    var shape =
        new RowShape(
            List.of(tokenized),
            UnknownFields.KEEP,
            "_kafka_timestamp",
            List.of(),
            List.of(),
            Set.of(),
            null,
            new Privacy(List.of(), "secret"),
            null);

    assertThat(refusal(json("{'s':'ann',,}")))
        .isEqualTo("s: invalid JSON near byte 11: the text there is \"{\"s\":\"ann\",,}\"");
    assertThat(reason(decoder(shape).decode(record("{'s':'ann',,}"))))
        .isEqualTo("s: invalid JSON near byte 11");
  }

  @Test
  void skipsAByteOrderMarkAndWhiteSpace() {
    assertThat(columns(decoder.decode(record("\uFEFF {'n':1}\r\n")))).isEqualTo("null 1 null null");
  }

  @Test
  void takesWhatIsAtTheLimits() {
    String deep =
        "{'x':" + "[".repeat(RecordLimits.DEPTH - 1) + "]".repeat(RecordLimits.DEPTH - 1) + "}";
    String longNumber = "1." + "0".repeat(RecordLimits.NUMBER_LENGTH - 1);
    int longText = RecordLimits.RECORD_BYTES - "{'s':''}".length();

    assertThat(columns(decoder.decode(record(deep)))).endsWith(deep);
    assertThat(row(decoder.decode(record("{'n':" + longNumber + "}"))).getLong(1)).isEqualTo(1);
    assertThat(
            row(decoder.decode(record("{'s':'" + "a".repeat(longText) + "'}")))
                .getString(0)
                .toBytes()
                .length)
        .isEqualTo(longText);
  }

  @Test
  void refusesWhatIsPastTheLimits() {
    assertThat(refusal(json("{'x':" + "[".repeat(100_000)))).contains("nesting depth", "500");
    assertThat(refusal(json("{'x':".repeat(100_000)))).contains("nesting depth", "500");
    assertThat(refusal(json("{'n':" + "1".repeat(1001) + "}"))).startsWith("n: past a limit");
    assertThat(refusal(json("{'n':'" + "1".repeat(1_000_000) + "'}"))).contains("longer than 1000");
    assertThat(refusal(json("{'" + "k".repeat(60_000) + "':1}"))).contains("Name length", "50000");
    assertThat(refusal(json("{'x':[" + "0,".repeat(5_000_000) + "0]}"))).contains("5000000");
    assertThat(refusal(new byte[RecordLimits.RECORD_BYTES + 1])).contains("64 MiB");
  }

  /** The reason, having checked that it is short and that the next record is unharmed. */
  private String refusal(byte[] value) {
    String reason = reason(decoder.decode(record(null, value)));
    assertThat(reason).hasSizeLessThan(600);
    assertThat(columns(decoder.decode(record("{'s':'a','z':1}")))).isEqualTo("a null null {'z':1}");
    return reason;
  }
}
