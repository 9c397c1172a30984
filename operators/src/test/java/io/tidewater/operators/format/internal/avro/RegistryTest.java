package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static io.tidewater.operators.format.internal.avro.AvroRecords.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.format.internal.registry.FakeRegistry.Reply;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.RegistryHttp;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryTest {
  private static final String ORDER = record("Order", field("id", "'int'"));

  @AutoClose private final FakeRegistry registry = new FakeRegistry();
  private long now;
  private final Encoding.Reader reader = reader(registry.url(), RegistryHttp.TIMEOUT);

  @Test
  void aSchemaIsFetchedOnceAndPayloadsStayValid() throws Exception {
    int id = registry.add(ORDER);

    Payload first = reader.read(AvroRecords.fromHex(id, "02"));
    Payload second = reader.read(AvroRecords.fromHex(id, "04"));

    assertThat(text(first)).isEqualTo(json("{'id':1}"));
    assertThat(second.schema()).isSameAs(first.schema());
    assertThat(registry.requests).containsExactly("/schemas/ids/1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          500 | {"error_code":50001}
          503 | busy
          429 | {"error_code":42901}
          401 | {"error_code":401}
          403 | {"error_code":40403}
          404 | <html>Not found</html>
          404 | {"error_code":404}
          200 | <html>Log in</html>
          200 | {"schema":"cut of
          302 | moved
          """)
  void anOutageIsWaitedOutAndFailsFastMeanwhile(int status, String body) throws Exception {
    byte[] value = AvroRecords.fromHex(registry.add(ORDER), "02");
    registry.failure = new Reply(status, body);

    for (int attempt = 0; attempt < 3; attempt++) {
      assertThatThrownBy(() -> reader.read(value))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("HTTP " + status);
    }
    assertThat(registry.requests).hasSize(1);

    registry.failure = null;
    now += RegistryHttp.PAUSE.toNanos();
    assertThat(text(reader.read(value))).isEqualTo(json("{'id':1}"));
  }

  @Test
  void aRegistryThatIsSilentOrGoneIsAnOutage() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, FakeRegistry.LOOPBACK.getAddress())) {
      String url = "http://127.0.0.1:" + silent.getLocalPort();
      assertThatThrownBy(
              () -> reader(url, Duration.ofMillis(50)).read(AvroRecords.fromHex(1, "02")))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("timed out");
    }
    registry.close();
    assertThatThrownBy(() -> reader.read(AvroRecords.fromHex(1, "02")))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("ConnectException");
  }

  @Test
  void anAnswerIsLimitedInSize() {
    registry.failure = new Reply(200, " ".repeat(17 << 20));

    assertThatThrownBy(() -> reader.read(AvroRecords.fromHex(1, "02")))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("more than 16 MiB");
  }

  @Test
  void anUnknownIdIsRefusedAndAskedForAgainSoon() throws Exception {
    byte[] value = AvroRecords.fromHex(1, "02");
    assertRefused(value, "Avro schema 1: the schema registry has no schema with this id");
    assertRefused(value, "no schema with this id");
    assertThat(registry.requests).hasSize(1);

    registry.add(ORDER);
    now += CompiledSchemas.REFUSAL.toNanos();
    assertThat(text(reader.read(value))).isEqualTo(json("{'id':1}"));
  }

  @Test
  void aSchemaThatIsNotAvroIsRefused() {
    int protobuf = registry.add(Map.of("schemaType", "PROTOBUF", "schema", "message A {}"));
    assertRefused(AvroRecords.fromHex(protobuf, "00"), "it is a PROTOBUF schema");
    for (String schema :
        List.of("{", "", json("'Nope'"), record("R", field("a", "'Nope'")), "[".repeat(100_000))) {
      assertRefused(AvroRecords.fromHex(registry.add(schema), "00"), "not a valid Avro schema");
    }
  }

  @Test
  void referencesAreFollowedOnceEachWithTheirSubjectsEncoded() throws Exception {
    String odd = "../a b+å?#%";
    registry.serve(
        "/subjects/..%2Fa%20b%2B%C3%A5%3F%23%25/versions/2",
        Map.of("schema", record("shop.Money", field("cents", "'long'"))));
    registry.serve(
        "/subjects/line/versions/2",
        referring(record("shop.Line", field("price", "'Money'")), odd));
    String order = record("Order", field("line", "'shop.Line'"), field("sum", "'shop.Money'"));
    int id = registry.add(referring(order, "line", odd));

    assertThat(text(reader.read(AvroRecords.fromHex(id, "0204"))))
        .isEqualTo(json("{'line':{'price':{'cents':1}},'sum':{'cents':2}}"));
    assertThat(registry.requests).hasSize(3);
  }

  @Test
  void referencesThatAreMissingCircularOrTooManyAreRefused() {
    assertRefused(
        AvroRecords.fromHex(registry.add(referring(ORDER, "lost")), "02"),
        "version 2 of the subject lost");

    registry.serve("/subjects/a/versions/2", referring(record("A", field("b", "'B'")), "b"));
    registry.serve("/subjects/b/versions/2", referring(record("B", field("a", "'A'")), "a"));
    assertRefused(
        AvroRecords.fromHex(registry.add(referring(json("'A'"), "a")), ""),
        "not a valid Avro schema");

    for (int i = 0; i <= 200; i++) {
      registry.serve("/subjects/s" + i + "/versions/2", referring(ORDER, "s" + (i + 1)));
    }
    assertRefused(AvroRecords.fromHex(registry.add(referring(ORDER, "s0")), "02"), "limit of 200");
  }

  @Test
  void anOutageWhileFetchingAReferenceIsAnOutage() {
    registry.reply("/subjects/a/versions/2", new Reply(404, "<html>"));
    byte[] value = AvroRecords.fromHex(registry.add(referring(ORDER, "a")), "02");

    assertThatThrownBy(() -> reader.read(value)).isInstanceOf(UnavailableException.class);
  }

  @Test
  void credentialsTravelWithTheJobAndStayOutOfMessages() throws Exception {
    registry.authorization = "Basic YW5uOnMzY3JldA==";
    AvroEncoding right = InstantiationUtil.clone(withPassword("s3cret"));

    right.probe();
    assertThat(text(right.newReader().read(AvroRecords.fromHex(registry.add(ORDER), "02"))))
        .isEqualTo(json("{'id':1}"));
    assertThatThrownBy(withPassword("wr0ng")::probe)
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("HTTP 401; check its username and password")
        .hasMessageNotContaining("wr0ng");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"http://ann:s3cret@127.0.0.1", "s3cret:8081", "file:/s3cret", "http://a?s3cret"})
  void aFaultyUrlIsRefusedUnquoted(String url) {
    assertThatThrownBy(() -> new AvroEncoding(RegistryAccess.at(url)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("s3cret");
  }

  private AvroEncoding withPassword(String password) {
    return new AvroEncoding(
        new RegistryAccess(registry.url(), "ann", password, "", "", "", ""), List.of("a-value"));
  }

  private void assertRefused(byte[] value, String reason) {
    assertThatThrownBy(() -> reader.read(value))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }

  private Encoding.Reader reader(String url, Duration timeout) {
    RegistryHttp http = new RegistryHttp(RegistryAccess.at(url), timeout, () -> now);
    return new AvroReader(new CompiledSchemas(new Registry(http), List.of(), () -> now));
  }

  private static Map<String, ?> referring(String schema, String... subjects) {
    return Map.of(
        "schema",
        schema,
        "references",
        List.of(subjects).stream().map(each -> Map.of("subject", each, "version", 2)).toList());
  }
}
