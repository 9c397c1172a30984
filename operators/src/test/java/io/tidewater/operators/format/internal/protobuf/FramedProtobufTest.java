package io.tidewater.operators.format.internal.protobuf;

import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.hex;
import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.paths;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.redact.Blanker;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.protobuf.ProtobufEncoding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FramedProtobufTest {
  private static final String PROTO3 = "syntax = 'proto3'; package shop;";

  @AutoClose private final FakeRegistry registry = new FakeRegistry();

  @Test
  void indexesCountOnlyTheMessagesThatAreWritten() throws Exception {
    registry.add(
        entry(
            "enum E {Z = 0;} message A {int32 a = 1;} message B {map<string, int32> m = 2; enum F {Y = 0;} message C {int32 c = 1;}}"));
    Encoding.Reader reader = reader(NamePaths.NONE);

    assertThat(json(reader, "00 00000001 00 0807")).isEqualTo("{'a':7}");
    assertThat(json(reader, "00 00000001 0202")).isEqualTo("{'m':{}}");
    assertThat(json(reader, "00 00000001 040200 0807")).isEqualTo("{'c':7}");
    assertThatThrownBy(() -> json(reader, "00 00000001 040202"))
        .hasMessage("Protobuf schema 1: it has no message at the record's indexes");
  }

  @Test
  void referencesAreImportedByTheirNames() throws Exception {
    registry.serve("/subjects/unit/versions/1", entry("enum Unit {GRAM = 0;}"));
    registry.serve(
        "/subjects/weight/versions/2",
        entry("import public 'u.proto'; message Weight {Unit unit = 1;}", "u.proto", "unit", 1));
    registry.add(
        entry(
            "import 'w.proto'; import 'validate.proto'; message A {.shop.Weight weight = 1; Unit other = 2;}",
            "w.proto",
            "weight",
            2));
    registry.add(entry("import 'w.proto';\n message A {Weight weight = 1;}"));
    Encoding.Reader reader = reader(NamePaths.NONE);

    assertThat(json(reader, "00 00000001 00 0a00"))
        .isEqualTo("{'weight':{'unit':'GRAM'},'other':'GRAM'}");
    assertThatThrownBy(() -> json(reader, "00 00000002 00"))
        .hasMessageContaining("\"Weight\" is not defined, and the import w.proto was not found")
        .hasMessageEndingWith("give the schema a reference of that name");
  }

  @Test
  void aNameThatThePipelineUsesIsFoundInAnotherVersion() throws Exception {
    registry.add(entry("message A {int32 total = 1; int32 n = 2;}"));
    registry.serve("/subjects/orders-value/versions/latest", Map.of("version", 3));
    registry.serve(
        "/subjects/orders-value/versions/3", entry("message A {int32 sum = 1; string count = 2;}"));
    registry.serve("/subjects/orders-value/versions/1", entry("message A {int32 amount = 1;}"));

    assertThat(json(reader(paths("total")), "00 00000001 00 0807")).isEqualTo("{'total':7,'n':0}");
    assertThat(registry.requests).containsExactly("/schemas/ids/1");
    assertThat(json(reader(paths("amount", "count")), "00 00000001 00 0807"))
        .isEqualTo("{'amount':7,'n':0}");
  }

  @Test
  void onlyAnOutageOfTheWholeRegistryMakesARecordWait() throws Exception {
    registry.add(entry("message A {int32 total = 1;}"));
    registry.reply("/subjects/orders-value/versions/latest", new FakeRegistry.Reply(500, ""));
    assertThat(json(reader(paths("amount")), "00 00000001 00")).isEqualTo("{'total':0}");

    registry.afterRequest = () -> registry.failure = new FakeRegistry.Reply(503, "");
    assertThatThrownBy(() -> json(reader(paths("amount")), "00 00000001 00"))
        .isInstanceOf(UnavailableException.class);
  }

  @Test
  void aWrapperIsABareValueAndBlanksKeepTheFrame() throws Exception {
    registry.add(
        Map.of(
            "schemaType",
            "PROTOBUF",
            "schema",
            "syntax = 'proto3'; package google.protobuf; message StringValue {string value = 1;}"));
    registry.add(entry("message A {} message B {string pin = 1; int32 n = 2;}"));
    Encoding.Reader reader = reader(NamePaths.NONE);
    byte[] bytes = hex("00 00000002 0202 0a0141 1007");

    assertThat(json(reader, "00 00000001 00 0a0141")).isEqualTo("'A'");
    assertThat(
            ((Blanker) reader)
                .blank(
                    bytes,
                    ProtoRecords.record(bytes),
                    Blanker.Piece.VALUE,
                    new Blanks(paths("pin").paths())))
        .isEqualTo(hex("00 00000002 0202 1007"));
  }

  private Encoding.Reader reader(NamePaths read) {
    RegistryAccess access = RegistryAccess.at(registry.url());
    return ProtobufEncoding.framed(() -> access)
        .following(new FieldRules(NumberStore.NONE, read, NamePaths.NONE, true))
        .newReader();
  }

  private static String json(Encoding.Reader reader, String digits) throws Exception {
    byte[] bytes = hex(digits);
    return ProtoRecords.text(reader.readValue(bytes, ProtoRecords.record(bytes)))
        .replace('"', '\'');
  }

  private static Map<String, Object> entry(String text) {
    return Map.of("schemaType", "PROTOBUF", "schema", PROTO3 + text);
  }

  private static Map<String, Object> entry(String text, String name, String subject, int version) {
    Map<String, Object> entry = new HashMap<>(entry(text));
    entry.put("references", List.of(Map.of("name", name, "subject", subject, "version", version)));
    return entry;
  }
}
