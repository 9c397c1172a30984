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
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.format.internal.registry.FakeRegistry.Reply;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ContextsTest {
  private static final byte[] ONE = AvroRecords.fromHex(1, "02");

  @AutoClose private final FakeRegistry registry = new FakeRegistry();
  private final Encoding.Reader reader =
      new AvroEncoding(RegistryAccess.at(registry.url()), List.of("a-value", "b-value"))
          .newReader();

  @Test
  void anIdIsLookedUpForEachTopicAndForKeysApart() throws Exception {
    registry.add(schemaOf("bare"));
    for (String subject : List.of("a-value", "b-value", "a-key")) {
      registry.serve("/schemas/ids/1?subject=" + subject, Map.of("schema", schemaOf(subject)));
    }

    assertThat(value("a", ONE)).isEqualTo(json("{'a-value':1}"));
    assertThat(value("b", ONE)).isEqualTo(json("{'b-value':1}"));
    assertThat(text(reader.readKey(ONE, in("a")))).isEqualTo(json("{'a-key':1}"));
  }

  @Test
  void anIdThatTheSubjectLacksIsLookedUpAloneButOneThatIsDeniedIsNot() throws Exception {
    registry.add(schemaOf("bare"));
    registry.reply("/schemas/ids/1?subject=a-value", new Reply(404, "{\"error_code\":40403}"));
    registry.reply("/schemas/ids/1?subject=b-value", new Reply(403, "{}"));

    assertThat(value("a", ONE)).isEqualTo(json("{'bare':1}"));
    assertThatThrownBy(() -> value("b", ONE))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("subject=b-value with HTTP 403");
  }

  @Test
  void referencesAreInTheContextOfTheirSchema() throws Exception {
    String order = record("Order", field("part", "'R'"));
    List<?> references = List.of(Map.of("subject", "part", "version", 1));
    registry.serve(
        "/schemas/ids/1?subject=a-value",
        Map.of("schema", order, "references", references, "subject", ":.eu:a-value"));
    registry.serve(
        "/schemas/ids/1?subject=b-value", Map.of("schema", order, "references", references));
    registry.serve(
        "/schemas/ids/1/versions?subject=b-value", List.of(Map.of("subject", ":.us:b-value")));
    registry.serve("/subjects/part/versions/1", Map.of("schema", schemaOf("bare")));
    registry.serve("/subjects/:.eu:part/versions/1", Map.of("schema", schemaOf("eu")));
    registry.serve("/subjects/:.us:part/versions/1", Map.of("schema", schemaOf("us")));

    assertThat(value("a", ONE)).isEqualTo(json("{'part':{'eu':1}}"));
    assertThat(value("b", ONE)).isEqualTo(json("{'part':{'us':1}}"));
  }

  @Test
  void defaultsComeFromTheSubjectOfTheRecordsOwnTopicAndContext() throws Exception {
    registry.add(schemaOf("id"));
    registry.serve(
        "/schemas/ids/1/versions",
        List.of(Map.of("subject", ":.eu:a-value"), Map.of("subject", ":.eu:b-value")));
    for (String subject : List.of("b-value", ":.eu:a-value", ":.eu:b-value")) {
      String latest =
          record("R", field("id", "'int'"), field("of", "'string'", "'" + subject + "'"));
      registry.serve("/subjects/" + subject + "/versions/latest", Map.of("schema", latest));
    }

    assertThat(value("b", ONE)).isEqualTo(json("{'id':1,'of':':.eu:b-value'}"));
    assertThat(value("a", ONE)).isEqualTo(json("{'id':1,'of':':.eu:a-value'}"));
  }

  @Test
  void topicsWithEqualSchemasShareOneType() throws Exception {
    registry.add(schemaOf("id"));

    assertThat(reader.readValue(ONE, in("a")).schema())
        .isSameAs(reader.readValue(ONE, in("b")).schema());
  }

  @Test
  void aGuidNamesASchemaToo() throws Exception {
    String guid = "00112233-4455-6677-8899-aabbccddeeff";
    registry.serve("/schemas/guids/" + guid, Map.of("schema", schemaOf("id")));

    assertThat(value("a", HexFormat.of().parseHex("01" + guid.replace("-", "") + "02")))
        .isEqualTo(json("{'id':1}"));

    registry.failure = new Reply(404, "{\"error_code\":404}");
    assertThatThrownBy(() -> value("a", HexFormat.of().parseHex("01".repeat(18))))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining("no schema with this id");
  }

  private String value(String topic, byte[] bytes) throws Exception {
    return text(reader.readValue(bytes, in(topic)));
  }

  private static KafkaRecord in(String topic) {
    return new KafkaRecord(topic, 0, 0, 0, 0, null, null);
  }

  private static String schemaOf(String field) {
    return record("R", field(field, "'int'"));
  }
}
