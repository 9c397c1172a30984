package io.tidewater.operators.format.internal.jsonschema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.jsonschema.JsonSchemaEncoding;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single quotes stand for double ones. */
class JsonSchemaTest {
  private static final FakeRegistry REGISTRY = new FakeRegistry();
  private static final String DECIMAL =
      "{'type':'string','title':'org.apache.kafka.connect.data.Decimal','connect.type':'bytes','connect.parameters':{'scale':'2','connect.decimal.precision':'10'}}";

  private final Encoding.Reader reader =
      JsonSchemaEncoding.typed(JsonSchemaTest::access).newReader();

  @AfterAll
  static void stop() {
    REGISTRY.close();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'type':'integer'} | 7 | LONG | 7
          {'type':['null','number']} | 1.50 | DOUBLE | 1.50
          {'anyOf':[{'type':'integer'},{'type':'number'},{'type':'null'}]} | null | DOUBLE | null
          {'type':['string','integer']} | 7 | STRING | 7
          {'type':'integer'} | 'seven' | LONG | 'seven'
          {'type':'string','format':'date-time'} | null | TIMESTAMPTZ | null
          {'allOf':[{'type':'string'},{'type':'string','format':'date'},{'minLength':1}]} | null | DATE | null
          {'type':'string','format':'uuid'} | null | UUID | null
          {'type':'string','format':'time'} | null | STRING | null
          {'type':'string','contentEncoding':'base64'} | null | BINARY | null
          {'enum':['a',null]} | 'a' | STRING | 'a'
          {'const':3} | 3 | LONG | 3
          {'type':'object'} | {'a': [1]} | STRING | '{\\'a\\': [1]}'
          true | [1] | STRING | '[1]'
          {'type':'array','items':[{'type':'string'},{'type':'integer'}]} | [] | STRING | '[]'
          {'type':'array','items':{'type':'boolean'}} | [true] | list<BOOLEAN> | [true]
          {'type':'object','additionalProperties':{'type':'integer'}} | {'a':1} | map<LONG> | {'a':1}
          {'oneOf':[{'properties':{'a':{'type':'integer'}}},{'properties':{'b':{'type':'string'}}}]} | {'b':'x'} | {a:LONG,b:STRING} | {'b':'x'}
          {'properties':{'a':{'type':'integer'}},'oneOf':[{'required':['a']},{'required':['b']}]} | {} | {a:LONG} | {}
          {'properties':{'a':{'type':'integer','default':5}}} | {'z':1.5,'y':{},'x':null} | {a:LONG,y:STRING,z:DOUBLE} | {'z':1.5,'y':'{}','x':null}
          {'items':{'properties':{'a':true}}} | [{'b':1},{'b':0.5}] | list<{a:STRING,b:DOUBLE}> | [{'b':1},{'b':0.5}]
          {'properties':{'n':{'type':'integer'},'next':{'$ref':'#/properties/v'}}} | {'next':{'n':2}} | {n:LONG,next:STRING} | {'next':'{\\'n\\':2}'}
          {'properties':{'a':{'$id':'#it','type':'integer'},'b':{'$ref':'#it'}}} | {} | {a:LONG,b:LONG} | {}
          {'properties':{'b':{'type':'integer','connect.type':'int16','connect.index':1},'a':{'type':'number','connect.type':'float32','connect.index':0}}} | {} | {a:FLOAT,b:INT} | {}
          {'oneOf':[{'type':'null'},DECIMAL]} | 'BOI=' | Decimal[precision=10, scale=2] | 12.50
          DECIMAL | 12.5 | Decimal[precision=10, scale=2] | 12.5
          {'type':'integer','title':'io.debezium.time.Date','connect.type':'int32'} | 1 | DATE | '1970-01-02'
          {'type':'string','title':'io.debezium.time.ZonedTimestamp'} | null | TIMESTAMPTZ | null
          {'type':'object','title':'io.debezium.data.VariableScaleDecimal','properties':{'value':{'type':'string','connect.type':'bytes'},'scale':{'type':'integer','connect.type':'int32'}}} | {'scale':1,'value':'BOI='} | Decimal[precision=38, scale=18] | '125.0'
          """)
  void givesEachFieldAType(String schema, String value, String type, String read) throws Exception {
    int id = add("{'properties':{'v':" + schema.replace("DECIMAL", DECIMAL) + "}}");

    Payload payload = reader.read(framed(id, "{'v':" + value + "}"));

    assertThat(name(payload.schema())).isEqualTo("{v:" + type + "}");
    assertThat(text(payload)).isEqualTo("{'v':" + read + "}");
  }

  @Test
  void referencesAreFoundByNameAndByTheirIds() throws Exception {
    REGISTRY.serve(
        "/subjects/money/versions/1",
        entry(
            "{'$id':'https://example.com/s/money.json','definitions':{'a b':{'type':'integer'}},'properties':{'cents':{'$ref':'#/definitions/a%20b'}}}"));
    Map<String, Object> order =
        entry(
            "{'$id':'https://example.com/s/order.json','properties':{'a':{'$ref':'Money'},'b':{'$ref':'money.json#/properties/cents'}}}");
    order.put("references", List.of(Map.of("name", "Money", "subject", "money", "version", 1)));

    assertThat(name(reader.read(framed(REGISTRY.add(order), "{}")).schema()))
        .isEqualTo("{a:{cents:LONG},b:LONG}");
  }

  @Test
  void aReferenceIsNeverFetched() {
    int id = add("{'properties':{'a':{'$ref':'" + REGISTRY.url() + "other.json'}}}");

    assertRefused(id, "{}", "nor among its references");
    assertThat(REGISTRY.requests).doesNotContain("/other.json");
  }

  @Test
  void schemasAndRecordsHaveLimits() {
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(
                i ->
                    "'d%d':{'properties':{'a':{'$ref':'#/$defs/d%d'},'b':{'$ref':'#/$defs/d%2$d'}}},"
                        .formatted(i, i + 1))
            .collect(joining("", "{'$ref':'#/$defs/d0','$defs':{", "'d60':true}}"));
    String branches =
        IntStream.range(0, 5000)
            .mapToObj("{'properties':{'a%d':true}}"::formatted)
            .collect(joining(",", "{'oneOf':[", "]}"));
    String wide =
        IntStream.rangeClosed(0, 1000)
            .mapToObj("'a%d':1"::formatted)
            .collect(joining(",", "{", "}"));

    assertRefused(add(doubling), "{}", "limit of 50000 types");
    assertRefused(add("{'items':".repeat(300) + "true" + "}".repeat(300)), "[]", "200 levels");
    assertRefused(add("{'items':".repeat(100_000)), "[]", "not a valid JSON Schema");
    assertRefused(add(branches), "{}", "too many branches");
    assertRefused(add("{}"), wide, "more than 1000 fields");
  }

  @Test
  void recordsWithTheSameFieldsShareAType() throws Exception {
    int id = add("{'properties':{'a':true}}");

    assertThat(reader.read(framed(id, "{'b':1,'c':'x'}")).schema())
        .isSameAs(reader.read(framed(id, "{'c':'y','b':2}")).schema());
    assertThat(name(reader.read(framed(id, "{'a':1}")).schema())).isEqualTo("{a:STRING}");
  }

  @Test
  void forDeclaredColumnsOnlyConnectsValuesAreConverted() throws Exception {
    Encoding.Reader converting = JsonSchemaEncoding.converting(JsonSchemaTest::access).newReader();
    int connect = add("{'properties':{'v':" + DECIMAL + "}}");

    assertThat(text(converting.read(framed(connect, "{'v':'1234'}")))).isEqualTo("{'v':-26588.24}");
    assertThat(
            converting
                .read(framed(add("{'properties':{'v':{'type':'object'}}}"), "{'v':{}}"))
                .schema())
        .isNull();
    assertThat(
            text(JsonSchemaEncoding.withoutRegistry().newReader().read(framed(connect, "{'v':1}"))))
        .isEqualTo("{'v':1}");
  }

  @Test
  void anotherTypeOfSchemaOrAnEncryptingRuleIsRefused() {
    Map<String, Object> encrypted = entry("{}");
    encrypted.put(
        "ruleSet",
        Map.of(
            "domainRules", List.of(Map.of("name", "pii", "type", "ENCRYPT", "mode", "WRITEREAD"))));

    assertRefused(REGISTRY.add("\"long\""), "{}", "the format for that is avro");
    assertRefused(REGISTRY.add(encrypted), "{}", "rule \"pii\"");
  }

  private void assertRefused(int id, String value, String reason) {
    assertThatThrownBy(() -> reader.read(framed(id, value)))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }

  private static RegistryAccess access() {
    return RegistryAccess.at(REGISTRY.url());
  }

  private static int add(String schema) {
    return REGISTRY.add(entry(schema));
  }

  static Map<String, Object> entry(String schema) {
    return new HashMap<>(Map.of("schemaType", "JSON", "schema", schema.replace('\'', '"')));
  }

  static byte[] framed(int id, String json) {
    byte[] text = json.replace('\'', '"').getBytes(UTF_8);
    return ByteBuffer.allocate(5 + text.length).put((byte) 0).putInt(id).put(text).array();
  }

  private static String text(Payload payload) {
    return UTF_8.decode(payload.toJson()).toString().replace('"', '\'');
  }

  private static String name(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream()
          .map(field -> field.name() + ":" + name(field.type()))
          .collect(joining(",", "{", "}"));
    }
    if (type instanceof ColumnType.ListOf list) {
      return "list<" + name(list.element()) + ">";
    }
    return type instanceof ColumnType.MapOf map
        ? "map<" + name(map.value()) + ">"
        : type.toString();
  }
}
