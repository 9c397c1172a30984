package io.tidewater.cli.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Decodes with {@code check --sample}, while the type of the field {@code x} changes. */
class UnionsTest {
  private static final String CARD =
      record("Card", "{'name':'pan','type':'string'},{'name':'cvc','type':'int'}");
  private static final String CASH = record("Cash", "{'name':'cents','type':'long'}");

  @TempDir Path directory;
  @AutoClose private TestRegistry registry;
  private final List<String> lines = new ArrayList<>();

  @BeforeEach
  void create() throws IOException {
    registry = new TestRegistry();
  }

  @Test
  void aColumnKeepsItsBranchAndTheOthersAreKeptUnderTheirNames() throws IOException {
    write("['null','int']", "{'int':5}");
    write("['null','string','int']", "{'int':6}", "{'string':'7'}", "null");

    assertThat(rows("")).containsExactly("5", "6", "null {'x':{'string':'7'}}", "null");
  }

  @Test
  void noOtherBranchPassesForTextOrForAnEntryOfAMap() throws IOException {
    write("'string'", "'a'");
    write("['string','int']", "{'string':'b'}", "{'int':1}");
    assertThat(rows("")).containsExactly("'a'", "'b'", "null {'x':{'int':1}}");

    lines.clear();
    write("{'type':'map','values':'int'}", "{'a':1}");
    write("[{'type':'map','values':'int'},'int']", "{'map':{'b':2}}", "{'int':3}");
    assertThat(rows("")).containsExactly("{'a':1}", "{'b':2}", "null {'x':[{'int':3}]}");
  }

  @Test
  void aUnionsStructTakesAThirdBranchAndASingleType() throws IOException {
    write("['int','string']", "{'int':1}");
    write("['null','string']", "{'string':'a'}", "null");
    write("['int','string','boolean']", "{'boolean':true}");

    assertThat(rows(""))
        .containsExactly(
            "{'int':1,'string':null}",
            "{'int':null,'string':'a'}",
            "null",
            "{'int':null,'string':null,'boolean':true}");
  }

  @Test
  void aRecordInAListKeepsItsFields() throws IOException {
    write("{'type':'array','items':%s}".formatted(CARD), "[{'pan':'4','cvc':1}]");
    write(
        "{'type':'array','items':[%s,%s]}".formatted(CARD, CASH),
        "[{'Card':{'pan':'5','cvc':2}},{'Cash':{'cents':3}}]");
    write(
        "{'type':'array','items':[%s,%s]}".formatted(CASH, CARD), "[{'Card':{'pan':'6','cvc':3}}]");

    assertThat(rows(""))
        .containsExactly(
            "[{'pan':'4','cvc':1}]",
            "[{'pan':'5','cvc':2,'Cash':null},{'pan':null,'cvc':null,'Cash':{'cents':3}}]",
            "[{'pan':'6','cvc':3,'Cash':null}]");
  }

  @Test
  void aVariantTakesEveryBranchUnderItsName() throws IOException {
    write(
        "['null','int','string',%s]".formatted(CASH),
        "{'int':6}",
        "{'string':'7'}",
        "{'Cash':{'cents':3}}",
        "null");
    write("['null','int']", "{'int':5}");

    assertThat(rows("columns: {x: variant}"))
        .containsExactly("{'int':6}", "{'string':'7'}", "{'Cash':{'cents':3}}", "null", "5");
  }

  @Test
  void aDeclaredColumnReadsItsBranchAndRefusesAnother() throws IOException {
    write("['int','string']", "{'int':6}", "{'string':'7'}");

    assertThat(rows("columns: {x: long}")).containsExactly("6", "dead");
  }

  @Test
  void aDroppedFieldIsDroppedUnderEitherPath() throws IOException {
    write("[%s,%s]".formatted(CARD, CASH), "{'Card':{'pan':'secret','cvc':2}}");

    for (String path : List.of("x.pan", "x.Card.pan")) {
      assertThat(rows("columns: {x: 'struct<cvc: int>'}\nprivacy: {drop: [%s]}".formatted(path)))
          .singleElement()
          .asString()
          .contains("'cvc':2")
          .doesNotContain("secret");
    }
  }

  private void write(String type, String... values) throws IOException {
    TestRegistry.Version version =
        registry.register("t-value", record("Order", "{'name':'x','type':" + type + "}"));
    for (String value : values) {
      byte[] bytes = version.write("{'x':" + value + "}");
      lines.add(Json.text(Map.of("value_base64", Base64.getEncoder().encodeToString(bytes))));
    }
  }

  /** Each row's {@code x} and {@code _extra}. */
  private List<String> rows(String options) throws IOException {
    String text =
        """
        name: t
        job: ingest
        source: {topics: [t], format: avro, schema-registry: %s}
        event-time: {column: _kafka_timestamp}
        table: {name: d.t}
        """;
    Path file =
        Files.writeString(directory.resolve("t.yaml"), text.formatted(registry.option()) + options);
    Path sample = Files.write(directory.resolve("sample.jsonl"), lines, UTF_8);
    return new Cli(directory.resolve("home"))
        .run("check", file, "--sample", sample, "--envelope").lines().stream()
            .map(Json::parse)
            .map(UnionsTest::text)
            .toList();
  }

  private static String text(JsonNode result) {
    JsonNode row = result.path("row");
    String extra = row.hasNonNull("_extra") ? " " + row.get("_extra").asText() : "";
    return row.isMissingNode()
        ? result.required("result").asText()
        : (row.get("x") + extra).replace('"', '\'');
  }

  private static String record(String name, String fields) {
    return "{'type':'record','name':'%s','fields':[%s]}".formatted(name, fields);
  }
}
