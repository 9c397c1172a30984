package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.lifted;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.shape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DateValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimeValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimestampValue;
import io.tidewater.operators.format.internal.values.TypedValue.UuidValue;
import io.tidewater.operators.format.internal.variant.FieldFilter;
import io.tidewater.operators.format.internal.variant.VariantEncoder;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.BinaryVariantUtil;
import org.apache.flink.types.variant.Variant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A variant holds exactly what its field did, or the record is a dead letter. */
class VariantsTest {
  private static final Column V = Column.of("v", Simple.VARIANT);
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final Decoder decoder = Fixtures.decoder(shape(UnknownFields.IGNORE, V));

  @ParameterizedTest
  @CsvSource({
    "-128, TINYINT, -128",
    "1e2, TINYINT, 100",
    "0e999999999, TINYINT, 0",
    "-9223372036854775808, BIGINT, -9223372036854775808",
    "9223372036854775808, DECIMAL, 9223372036854775808",
    "1.50, DECIMAL, 1.50",
    "25e-4, DECIMAL, 0.0025",
    "1e37, DECIMAL, 10000000000000000000000000000000000000",
    "0.12345678901234567890123456789012345678, DECIMAL, 0.12345678901234567890123456789012345678",
    "1.5000000000000000000000000000000000000000000, DECIMAL, 1.5",
    "1e38, DOUBLE, 1.0E38",
    "5e-324, DOUBLE, 4.9E-324",
    "-1.7976931348623157e308, DOUBLE, -1.7976931348623157E308"
  })
  void aNumberGetsATypeThatHoldsIt(String number, Variant.Type type, String value) {
    BinaryVariant variant = variant(number);

    assertThat(variant.getType()).isEqualTo(type);
    assertThat(
            type == Variant.Type.DECIMAL
                ? BinaryVariantUtil.getDecimalWithOriginalScale(variant.getValue(), 0)
                : variant.get())
        .hasToString(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1e400",
        "1e-400",
        "1e99999999999",
        "1e-2147483647",
        "100e2147483647",
        "123456789012345678901234567890123456789",
        "0.123456789012345678901234567890123456789",
        "1.234567890123456789e-50"
      })
  void aNumberThatWouldChangeIsRefused(String number) {
    assertThat(reason(decode("{'a':[0," + number + "]}")))
        .startsWith("v.a[1]: expected a number that a variant holds exactly")
        .endsWith("have it sent in quotes");
  }

  @Test
  void aNullIsTheColumnsOwnOnlyAtTheTop() {
    assertThat(row(decode("null")).isNullAt(0)).isTrue();
    assertThat(variant("{'a':null,'b':[null]}").toJson()).isEqualTo("{\"a\":null,\"b\":[null]}");
  }

  @Test
  void namesKeepTheirCaseAndMayNotRepeat() {
    assertThat(variant("{'b':1,'a':{'a':2},'A':3,'':4}").toJson())
        .isEqualTo("{\"\":4,\"A\":3,\"a\":{\"a\":2},\"b\":1}");
    assertThat(reason(decode("{'a':{'b':1,'b':1}}"))).isEqualTo("v.a.b: the field is given twice");
    assertThat(reason(decode("['\\ud800']"))).contains("v[0]", "surrogate");
    assertThat(reason(decode("{'\\ud800':1}"))).contains("surrogate");
  }

  @Test
  void sizeAndDepthAreLimited() {
    int depth = RecordLimits.DEPTH - 1;
    String longest = "x".repeat(RecordLimits.VARIANT_BYTES - 9);

    assertThat(variant("[".repeat(depth) + "]".repeat(depth)).isArray()).isTrue();
    assertThat(reason(decode("[".repeat(depth + 1) + "]".repeat(depth + 1))))
        .contains("past a limit");
    assertThat(variant("'" + longest + "'").getString().length()).isEqualTo(longest.length());
    for (String value : List.of("'x%s'", "['xxxx%s']", "'xxxxx%s'")) {
      assertThat(reason(decode(value.formatted(longest)))).contains("less than 16 MiB");
    }
  }

  @ParameterizedTest
  @EnumSource
  void otherColumnsCanReadTheSameFieldAndLeaveNothingUnknown(UnknownFields unknown) {
    Decoder shared =
        Fixtures.decoder(
            shape(
                unknown,
                V,
                lifted("n", Simple.INT, "v", "in", "n"),
                lifted("inner", Simple.VARIANT, "v", "in"),
                lifted("again", Simple.VARIANT, "v")));

    assertThat(reason(shared.decode(record("{'v':{'in':{'n':'x'}}}"))))
        .startsWith("v.in.n: expected an int");
    assertThat(
            Fixtures.columns(
                shared.decode(record("{'v': {'in': {'n':1,'m':2}, 'z':null,'y':[3]} }"))))
        .isEqualTo(
            "{'in':{'m':2,'n':1},'y':[3],'z':null} 1 {'m':2,'n':1} {'in':{'m':2,'n':1},'y':[3],'z':null}"
                + (unknown == UnknownFields.KEEP ? " null" : ""));
  }

  @Test
  void theFormatJsonOpensAString() {
    Decoder ofText =
        Fixtures.decoder(shape(UnknownFields.IGNORE, V.with(Fixtures.options("format=json"))));

    assertThat(Fixtures.columns(ofText.decode(record("{'v':'{\\'a\\': [1, \\'[]\\']}'}"))))
        .isEqualTo("{'a':[1,'[]']}");
    assertThat(Fixtures.columns(ofText.decode(record("{'v':{'a':'[]'}}")))).isEqualTo("{'a':'[]'}");
    assertThat(Fixtures.columns(ofText.decode(record("{'v':'12'}")))).isEqualTo("12");
    assertThat(row(ofText.decode(record("{'v':'null'}"))).isNullAt(0)).isTrue();
    assertThat(reason(ofText.decode(record("{'v':'{} x'}")))).startsWith("v: invalid JSON");
    assertThat(variant("'{}'").getString()).isEqualTo("{}");
  }

  @Test
  void aTypedValueKeepsItsTypeIfFlinkCanReadThat() throws Exception {
    assertThat(typed(new DoubleValue(0.1))).isEqualTo(0.1);
    assertThat(typed(new DoubleValue(Double.NaN))).isEqualTo(Double.NaN);
    assertThat(typed(DecimalValue.withOwnScale(new byte[] {4, -46}, 2)))
        .isEqualTo(new BigDecimal("12.34"));
    assertThat(typed(DecimalValue.of(new byte[] {1}, -2))).isEqualTo((byte) 100);
    assertThat(typed(new BytesValue(new byte[] {-1, 0}))).isEqualTo(new byte[] {-1, 0});
    assertThat(typed(new DateValue(-1))).isEqualTo(LocalDate.parse("1969-12-31"));
    assertThat(typed(new TimestampValue(1, TimeUnit.MILLISECONDS, true)))
        .isEqualTo(Instant.ofEpochMilli(1));
    assertThat(typed(new TimestampValue(1000, TimeUnit.NANOSECONDS, false)))
        .isEqualTo(LocalDateTime.parse("1970-01-01T00:00:00.000001"));
    assertThat(typed(new TimestampValue(1, TimeUnit.NANOSECONDS, true)))
        .isEqualTo("1970-01-01T00:00:00.000000001Z");
    assertThat(typed(new TimestampValue(Long.MAX_VALUE, TimeUnit.MILLISECONDS, true)))
        .isInstanceOf(String.class);
    assertThat(typed(new TimeValue(5, TimeUnit.MILLISECONDS)))
        .asString()
        .startsWith("00:00:00.005");
    assertThat(typed(new UuidValue(new UUID(1, 2)))).isEqualTo(new UUID(1, 2).toString());
  }

  @Test
  void damagedRecordsGiveWhatJacksonReadsOrADeadLetter() throws IOException {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("VariantsTest: -Dseed=" + seed);
    Random random = new Random(seed);
    byte[] whole =
        Fixtures.json(
            "{'v':{'a':[1,-2.50,3e30,4e-41,true,null,{'a':{}}],'b':'ø\\ud83c\\udf0a\\n','c':123456789012345678901234567890123456,'d':{'n':7}}}");
    byte[] likely = Fixtures.json("{}[]:,'\\0159eE.-abcn ");
    Decoder shared =
        Fixtures.decoder(shape(UnknownFields.IGNORE, V, lifted("d", Simple.VARIANT, "v", "d")));
    int rows = 0;
    for (int round = 0; round < 5_000; round++) {
      byte[] bytes = whole.clone();
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        bytes[5 + random.nextInt(bytes.length - 5)] =
            random.nextInt(8) == 0
                ? (byte) random.nextInt()
                : likely[random.nextInt(likely.length)];
      }
      Decoded decoded = (round % 2 == 0 ? decoder : shared).decode(record(null, bytes));
      if (decoded instanceof Decoded.Row) {
        rows++;
        JsonNode stored = JSON.readTree(row(decoded).getVariant(0).toJson());
        assertThat(stored.equals(VariantsTest::compare, JSON.readTree(bytes).get("v")))
            .as("%s from %s", stored, new String(bytes, UTF_8))
            .isTrue();
      } else {
        assertThat(reason(decoded)).as(new String(bytes, UTF_8)).doesNotContain("decoder failed");
      }
    }
    assertThat(rows).isGreaterThan(100);
  }

  /** Java 17 prints a double with a spare digit now and then. */
  private static int compare(JsonNode one, JsonNode other) {
    if (!one.isNumber() || !other.isNumber()) {
      return one.equals(other) ? 0 : 1;
    }
    BigDecimal exact = other.decimalValue().stripTrailingZeros();
    return exact.scale() > 38 || exact.precision() - exact.scale() > 38
        ? Double.compare(one.doubleValue(), other.doubleValue())
        : one.decimalValue().compareTo(exact);
  }

  private static Object typed(TypedValue value) throws IOException, BadValueException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    out.startArray();
    out.value(value);
    out.endArray();
    return new VariantEncoder().encode(out.build(null, null), FieldFilter.NONE).getElement(0).get();
  }

  private Decoded decode(String value) {
    return decoder.decode(record("{'v':" + value + "}"));
  }

  private BinaryVariant variant(String value) {
    return (BinaryVariant) row(decode(value)).getVariant(0);
  }
}
