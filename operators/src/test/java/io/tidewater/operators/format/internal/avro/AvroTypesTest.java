package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static io.tidewater.operators.format.internal.avro.AvroRecords.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.format.internal.text.TextParser;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Conversions.BigDecimalConversion;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroTypesTest {
  @AutoClose private static final FakeRegistry REGISTRY = new FakeRegistry();

  private final Encoding.Reader reader =
      new AvroEncoding(RegistryAccess.at(REGISTRY.url())).newReader();

  static Stream<Arguments> plainTypes() {
    return Stream.of(
        arguments("'null'", "null", Simple.STRING, "null"),
        arguments("'boolean'", "true", Simple.BOOLEAN, "true"),
        arguments("'int'", "-2147483648", Simple.INT, "-2147483648"),
        arguments("'long'", "9223372036854775807", Simple.LONG, "9223372036854775807"),
        arguments("'float'", "0.5", Simple.FLOAT, "0.5"),
        arguments("'double'", "0.1", Simple.DOUBLE, "0.1"),
        arguments("'string'", "'blå \\n \\\\ 🌊'", Simple.STRING, "'blå \\n \\\\ 🌊'"),
        arguments("['null','bytes']", "{'bytes':'\\u00ff\\u0000'}", Simple.BINARY, "'/wA='"),
        arguments("{'type':'fixed','name':'F','size':2}", "'ab'", new Fixed(2), "'YWI='"),
        arguments("{'type':'enum','name':'E','symbols':['A','B']}", "'B'", Simple.STRING, "'B'"),
        arguments("['int','null']", "null", Simple.INT, "null"),
        arguments("{'type':'array','items':'int'}", "[1,2]", new ListOf(Simple.INT), "[1,2]"),
        arguments(
            "{'type':'map','values':['null','long']}",
            "{'å':{'long':1}}",
            new MapOf(Simple.STRING, Simple.LONG),
            "{'å':1}"),
        arguments(
            "['null','int','string'," + record("a.R", field("x", "'int'")) + "]",
            "{'string':'1'}",
            struct(
                new Field("int", Simple.INT),
                new Field("string", Simple.STRING),
                new Field("R", struct(new Field("x", Simple.INT)))),
            "{'string':'1'}"),
        arguments(
            "[" + record("a.R") + "," + record("b.R") + "]",
            "{'b.R':{}}",
            struct(new Field("a_R", Simple.STRING), new Field("b_R", Simple.STRING)),
            "{'b_R':'{}'}"),
        arguments(
            record("Node", field("next", "['null','Node']")),
            "{'next':{'Node':{'next':{'Node':{'next':null}}}}}",
            struct(new Field("next", Simple.STRING)),
            "{'next':'{\\'next\\':{\\'next\\':null}}'}"));
  }

  static Stream<Arguments> logicalTypes() {
    String uuid = "'30313233-3435-3637-3839-616263646566'";
    String decimal = "'logicalType':'decimal','scale':2,'precision':";
    return Stream.of(
        arguments(
            "[{'type':'bytes'," + decimal + "5}]",
            "{'bytes':'\\u00cf\\u00c7'}",
            dec(5, 2),
            "-123.45"),
        arguments(
            "[{'type':'bytes'," + decimal + "60}]", "{'bytes':'\\u0001'}", dec(38, 2), "0.01"),
        arguments(
            "{'type':'fixed','name':'F','size':2," + decimal + "4}",
            "'\\u00ff\\u00ff'",
            dec(4, 2),
            "-0.01"),
        arguments(logical("string", "uuid"), uuid, Simple.UUID, uuid),
        arguments(
            "{'type':'fixed','name':'F','size':16,'logicalType':'uuid'}",
            "'0123456789abcdef'",
            Simple.UUID,
            uuid),
        arguments(logical("int", "date"), "-1", Simple.DATE, "'1969-12-31'"),
        arguments(logical("int", "time-millis"), "3723004", Simple.TIME, "'01:02:03.004'"),
        arguments(logical("long", "time-micros"), "3723000004", Simple.TIME, "'01:02:03.000004'"),
        before1970("timestamp-millis", Simple.TIMESTAMPTZ, "999Z"),
        before1970("timestamp-micros", Simple.TIMESTAMPTZ, "999999Z"),
        before1970("timestamp-nanos", Simple.TIMESTAMPTZ_NS, "999999999Z"),
        before1970("local-timestamp-millis", Simple.TIMESTAMP, "999"),
        before1970("local-timestamp-micros", Simple.TIMESTAMP, "999999"),
        before1970("local-timestamp-nanos", Simple.TIMESTAMP_NS, "999999999"),
        arguments(
            "{'type':'fixed','name':'F','size':12,'logicalType':'duration'}",
            "'\\u0001\\u0000\\u0000\\u0000\\u0000\\u0001\\u0000\\u0000\\u00ff\\u00ff\\u00ff\\u00ff'",
            struct(
                new Field("months", Simple.LONG),
                new Field("days", Simple.LONG),
                new Field("milliseconds", Simple.LONG)),
            "{'months':1,'days':256,'milliseconds':4294967295}"),
        arguments(logical("long", "furlongs"), "7", Simple.LONG, "7"),
        arguments(logical("string", "date"), "'soon'", Simple.STRING, "'soon'"));
  }

  static Stream<Arguments> connectTypes() {
    String entry = "io.confluent.connect.avro.MapEntry";
    String date = connect("int", "io.debezium.time.Date");
    return Stream.of(
        arguments("{'type':'int','connect.type':'int16'}", "7", Simple.INT, "7"),
        arguments(date, "1", Simple.DATE, "'1970-01-02'"),
        arguments(
            connect("long", "io.debezium.time.MicroTimestamp"),
            "1",
            Simple.TIMESTAMP,
            "'1970-01-01T00:00:00.000001'"),
        arguments(
            connect("string", "io.debezium.time.IsoDate"),
            "'2026-03-02Z'",
            Simple.DATE,
            "'2026-03-02'"),
        arguments(
            "['null',{'type':'bytes','connect.name':'org.apache.kafka.connect.data.Decimal',"
                + "'connect.parameters':{'scale':'-2','connect.decimal.precision':'3'}}]",
            "{'bytes':'\\u0007'}",
            dec(5, 0),
            "700"),
        arguments(
            record(
                "io.debezium.data.VariableScaleDecimal",
                field("scale", "'int'"),
                field("value", "'bytes'")),
            "{'scale':3,'value':'\\u0007'}",
            dec(38, 18),
            "'0.007'"),
        arguments(
            array(record(entry, field("key", date), field("value", "'int'"))),
            "[{'key':0,'value':1},{'key':1,'value':2}]",
            new MapOf(Simple.DATE, Simple.INT),
            "{'1970-01-01':1,'1970-01-02':2}"),
        arguments(
            array(record(entry, field("key", "'int'"), field("value", "'int'"))),
            "[{'key':-3,'value':1}]",
            new MapOf(Simple.INT, Simple.INT),
            "{'-3':1}"),
        arguments(
            array(record(entry, field("key", array("'int'")), field("value", "'int'"))),
            "[{'key':[3],'value':1}]",
            new ListOf(
                struct(new Field("key", new ListOf(Simple.INT)), new Field("value", Simple.INT))),
            "[{'key':[3],'value':1}]"));
  }

  @ParameterizedTest
  @MethodSource({"plainTypes", "logicalTypes", "connectTypes"})
  void givesTheTypeAndTheValue(String schema, String value, ColumnType type, String expected)
      throws Exception {
    Payload payload = read(schema, value);

    assertThat(payload.schema()).isEqualTo(type);
    assertThat(text(payload)).isEqualTo(json(expected));
  }

  @Test
  void millisAndMicrosInOneRecordAreBothExact() throws Exception {
    String schema =
        record(
            "R",
            field("a", logical("long", "timestamp-millis")),
            field("b", logical("long", "timestamp-micros")));

    assertThat(text(read(schema, "{'a':1772444820123,'b':1772444820123456}")))
        .isEqualTo(json("{'a':'2026-03-02T09:47:00.123Z','b':'2026-03-02T09:47:00.123456Z'}"));
  }

  @ParameterizedTest
  @ValueSource(floats = {0.1f, -0f, Float.MIN_VALUE, Float.MAX_VALUE, 7.038531e-26f})
  void aFloatKeepsItsValueInAFloatOrADoubleColumn(float value) throws Exception {
    String text = text(write("'float'", value));

    assertThat(TextParser.of(Simple.FLOAT).parse(text)).isEqualTo(value);
    assertThat(TextParser.of(Simple.DOUBLE).parse(text)).isEqualTo((double) value);
  }

  @Test
  void numbersThatJsonLacksAreStrings() throws Exception {
    List<Float> values = List.of(Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY);

    assertThat(text(write(array("'float'"), values)))
        .isEqualTo(json("['NaN','Infinity','-Infinity']"));
  }

  @Test
  void aBigDecimalIsItsExactText() throws Exception {
    String schema = logical("bytes", "big-decimal");
    String number = "-1234567890123456789012345678901234567890.0500";
    Schema parsed = AvroRecords.parse(schema);

    Payload payload =
        write(
            "['null'," + schema + "]",
            new BigDecimalConversion()
                .toBytes(new BigDecimal(number), parsed, parsed.getLogicalType()));

    assertThat(payload.schema()).isEqualTo(Simple.STRING);
    assertThat(text(payload)).isEqualTo('"' + number + '"');
  }

  @Test
  void bytesAloneComeWithoutTheirLength() throws Exception {
    assertThat(text(reader.read(AvroRecords.fromHex(REGISTRY.add(json("'bytes'")), "ff00"))))
        .isEqualTo(json("'/wA='"));
    int decimal = REGISTRY.add(json(logical("bytes", "decimal")));
    assertThat(text(reader.read(AvroRecords.fromHex(decimal, "0205")))).isEqualTo("517");
  }

  @ParameterizedTest
  @ValueSource(strings = {"time-micros", "timestamp-millis", "timestamp-micros"})
  void aValueOutOfRangeIsRefusedByItsColumn(String name) throws Exception {
    Payload payload = write(logical("long", name), Long.MAX_VALUE);

    assertThatThrownBy(() -> TextParser.of(payload.schema()).parse(text(payload).replace("\"", "")))
        .isInstanceOf(BadValueException.class);
  }

  private Payload read(String schema, String value) throws Exception {
    return reader.read(AvroRecords.fromJson(REGISTRY.add(json(schema)), schema, value));
  }

  private Payload write(String schema, Object value) throws Exception {
    return reader.read(
        AvroRecords.of(REGISTRY.add(json(schema)), AvroRecords.parse(schema), value));
  }

  private static Arguments before1970(String name, ColumnType type, String end) {
    return arguments(logical("long", name), "-1", type, "'1969-12-31T23:59:59." + end + "'");
  }

  private static String logical(String type, String name) {
    return "{'type':'%s','logicalType':'%s'}".formatted(type, name);
  }

  private static String connect(String type, String name) {
    return "{'type':'%s','connect.version':1,'connect.name':'%s'}".formatted(type, name);
  }

  private static String array(String items) {
    return "{'type':'array','items':" + items + "}";
  }

  private static Decimal dec(int precision, int scale) {
    return new Decimal(precision, scale);
  }

  private static Struct struct(Field... fields) {
    return new Struct(List.of(fields));
  }
}
