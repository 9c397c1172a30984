package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes are those that the sources of Confluent's and Apicurio's serializers describe. */
class SchemaFrameTest {
  private static final String GUID = "000102030405060708090a0b0c0d0e0f";
  private static final String ORDER =
      "{\"type\":\"record\",\"name\":\"Order\",\"fields\":[{\"name\":\"%s\",\"type\":\"%s\"}]}";

  @ParameterizedTest
  @CsvSource({
    "AVRO, 000000000702, '', '', 7, 5",
    "AVRO, 01" + GUID + "02, '', '', 00010203-0405-0607-0809-0a0b0c0d0e0f, 17",
    "AVRO, 02, __value_schema_id, 01" + GUID + ", 00010203-0405-0607-0809-0a0b0c0d0e0f, 0",
    "AVRO, '', __value_schema_id, 0000000009, 9, 0",
    "AVRO, 000000000702, __value_schema_id, 0000000009, 9, 0",
    "JSON, 00000000077b7d, __value_schema_id, 0000000009, 7, 5",
    "AVRO, 000000000702, __key_schema_id, 0000000009, 7, 5",
    "JSON, 7b7d, apicurio.value.globalId, 0000000100000000, with the global id 4294967296, 0",
    "AVRO, 02, apicurio.value.contentId, 0000000000000003, with the content id 3, 0",
  })
  void findsTheIdAndTheData(
      SchemaType type, String value, String header, String bytes, String id, int start)
      throws Exception {
    SchemaFrame frame =
        SchemaFrame.of(type, hex(value), record(value, header, bytes), SchemaRole.VALUE);

    assertThat(frame.id()).hasToString(id);
    assertThat(frame.start()).isEqualTo(start);
  }

  @ParameterizedTest
  @CsvSource({
    "__value_schema_id, 010203, the header __value_schema_id",
    "__value_schema_id, '', too short",
    "apicurio.value.globalId, 3237, not an id of 8 bytes",
    "apicurio.value.contentId, ff00000000000000, not an id of 8 bytes",
  })
  void refusesAMalformedHeader(String header, String bytes, String reason) {
    assertThatThrownBy(
            () ->
                SchemaFrame.of(
                    SchemaType.AVRO, hex("02"), record("02", header, bytes), SchemaRole.VALUE))
        .hasMessageContaining(reason);
  }

  @Test
  void protobufsIndexesFollowTheIdWhereverThatIs() throws Exception {
    assertThat(protobuf("0000000007000801"))
        .isEqualTo(new ProtobufFrame(SchemaId.of(7), List.of(0), null, 6));
    assertThat(protobuf("00000000070402060801"))
        .isEqualTo(new ProtobufFrame(SchemaId.of(7), List.of(1, 3), null, 8));
    assertThat(protobuf("0801", "__value_schema_id", "00000000070204"))
        .isEqualTo(new ProtobufFrame(SchemaId.of(7), List.of(2), null, 0));
    for (String broken :
        List.of("0000000007", "000000000701", "00000000070402", "0000000007feffffff0f")) {
      assertThatThrownBy(() -> protobuf(broken)).hasMessageContaining("message indexes");
    }
  }

  @Test
  void apicuriosReferenceToTheMessageIsPassedOver() throws Exception {
    String[] headers = {
      "apicurio.value.contentId", "0000000000000003", "apicurio.protobuf.type", "4162"
    };

    assertThat(protobuf("040a0241620801", headers))
        .extracting(ProtobufFrame::name, ProtobufFrame::start)
        .containsExactly("Ab", 5);
    assertThat(protobuf("0a024162", headers).start()).isZero();
  }

  @Test
  void eachKindOfApicuriosIdsFindsItsOwnSchema() throws Exception {
    try (var registry = new FakeRegistry()) {
      String own = "/apis/registry/v2";
      registry.serve(
          "/apis/ccompat/v7/schemas/ids/3", Map.of("schema", ORDER.formatted("wrong", "long")));
      registry.reply(
          own + "/ids/contentIds/3",
          new FakeRegistry.Reply(200, ORDER.formatted("content", "long")));
      registry.reply(
          own + "/ids/globalIds/3",
          new FakeRegistry.Reply(200, ORDER.formatted("global", "Money")));
      registry.serve(
          own + "/ids/globalIds/3/references",
          List.of(Map.of("artifactId", "a b", "version", "1.0", "name", "Money")));
      registry.reply(
          own + "/groups/default/artifacts/a%20b/versions/1.0",
          new FakeRegistry.Reply(200, ORDER.formatted("cents", "long").replace("Order", "Money")));
      Encoding.Reader reader =
          new AvroEncoding(
                  RegistryAccess.at(registry.url() + "apis/ccompat/v7"), List.of("t-value"))
              .newReader();
      String three = "0000000000000003";

      assertThat(text(reader, record("02", "apicurio.value.contentId", three)))
          .isEqualTo("{\"content\":1}");
      assertThat(text(reader, record("02", "apicurio.value.globalId", three)))
          .isEqualTo("{\"global\":{\"cents\":1}}");
      assertThatThrownBy(
              () -> text(reader, record("02", "apicurio.value.globalId", "0000000000000004")))
          .isInstanceOf(BadValueException.class)
          .hasMessageContaining("no schema with this id");
      assertThatThrownBy(
              () ->
                  text(
                      reader,
                      record(
                          "02",
                          "apicurio.value.globalId",
                          three,
                          "apicurio.value.encoding",
                          "4a534f4e")))
          .hasMessageContaining("only binary Avro");
      Encoding.Reader elsewhere = new AvroEncoding(RegistryAccess.at(registry.url())).newReader();
      assertThatThrownBy(() -> text(elsewhere, record("02", "apicurio.value.globalId", three)))
          .hasMessageContaining("/apis/ccompat/v7");
    }
  }

  private static String text(Encoding.Reader reader, KafkaRecord record) throws Exception {
    return UTF_8.decode(reader.readValue(record.value(), record).toJson()).toString();
  }

  private static ProtobufFrame protobuf(String value, String... headers) throws BadValueException {
    return ProtobufFrame.of(hex(value), record(value, headers), SchemaRole.VALUE);
  }

  private static KafkaRecord record(String value, String... namesAndBytes) {
    List<Header> headers = new ArrayList<>();
    for (int i = 0; i < namesAndBytes.length; i += 2) {
      headers.add(new RecordHeader(namesAndBytes[i], hex(namesAndBytes[i + 1])));
    }
    return new KafkaRecord("t", 0, 0, 0, 0, null, hex(value), null, headers);
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
