package io.tidewater.cli.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.tidewater.jobs.decoding.SampleDecoder;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A pipeline of each format gets the same row in every format. */
class WrongFormatTest {
  private static final String ROW = "{'id':1,'name':'a'}";
  private static final String CHANGE = "{'op':'c','source':{'ts_ms':1},'after':" + ROW + "}";
  private static final String AVRO_ROW =
      "{'type':'record','name':'Row','fields':[{'name':'id','type':'long'},{'name':'name','type':'string'}]}";
  private static final String AVRO_CHANGE =
      "{'type':'record','name':'Envelope','fields':[{'name':'op','type':'string'},{'name':'source','type':{'type':'record','name':'Source','fields':[{'name':'ts_ms','type':'long'}]}},{'name':'after','type':"
          + AVRO_ROW
          + "}]}";
  private static final String PROTO_ROW = "message Row { int64 id = 1; string name = 2; }";
  private static final String PROTO_CHANGE =
      "message Envelope { string op = 1; Source source = 2; Row after = 3; } message Source { int64 ts_ms = 1; } "
          + PROTO_ROW;

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(Pipeline.Format.class)
  void onlyItsOwnIsARowAndEveryOtherIsNamed(Pipeline.Format stated) throws IOException {
    try (var registry = new TestRegistry()) {
      String source =
          "format: "
              + Options.word(stated)
              + (stated.encoding().isTyped() ? ", schema-registry: " + registry.option() : "");
      SampleDecoder decoder = decoder(source, "{id: long, name: string}");

      assertSoftly(
          softly -> {
            for (Pipeline.Format actual : Pipeline.Format.values()) {
              Decoded decoded = decoder.decode(record(sample(actual, registry)));
              var outcome = softly.assertThat(decoded.toString()).as("%s as %s", actual, stated);
              if (actual == stated) {
                outcome.startsWith("Row");
              } else if (actual.encoding() == stated.encoding() || !actual.encoding().isTyped()) {
                outcome
                    .startsWith("Dead")
                    .endsWith("looks like source.format " + Options.word(actual) + "]");
              } else {
                // Without its schema, the bytes do not show an envelope.
                outcome
                    .startsWith("Dead")
                    .containsPattern(
                        "(source.format|format for that is) (debezium-)?"
                            + Options.word(actual.encoding()));
              }
            }
          });
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {name: {type: string, from: after.name}, note: string} | {'op':'d','source':{},'before':{'note':'a'},'after':null} | Row
          {op: string, note: string} | {'op':'c','source':{},'after':{'name':'a'}} | Row
          {name: string} | {'kind':'x','data':{'name':'a'}} | Row
          {name: {type: long, from: after.name}} | {'op':'c','source':{},'after':{'name':'a'}} | Dead
          {name: string} | {'name': | Dead
          {name: string} | hi | Dead
          """)
  void whatMayBeMeantOrIsOnlyBrokenGetsNoAdvice(String columns, String value, String outcome)
      throws IOException {
    assertThat(decoder("format: json", columns).decode(record(text(value))).toString())
        .startsWith(outcome)
        .doesNotContain("looks like");
  }

  @ParameterizedTest
  @CsvSource({"debezium-json", "maxwell-json", "ogg-json", "dms-json"})
  void theRecordOfAnotherToolGetsNoOtherAdviceThanItsFormat(String stated) throws IOException {
    try (var registry = new TestRegistry()) {
      byte[] value = sample(Pipeline.Format.CANAL_JSON, registry);

      assertThat(decoder("format: " + stated, "{id: long}").decode(record(value)).toString())
          .matches("Dead.reason=it is not [^;]+; the value looks like source.format canal-json]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'schema':{'type':'string'},'payload':'{}'} | it is a string    | StringConverter
          {'schema':null,'payload':'a'}               | it is a string    | StringConverter
          {'schema':{'type':'int32'},'payload':1}     | it is one value   | HoistField
          {'schema':null,'payload':[{'id':1}, 2]}     | it is one value   | HoistField
          """)
  void connectsPayloadThatIsNoRowGetsARemedy(String value, String cause, String remedy)
      throws IOException {
    assertThat(decoder("format: connect-json", "{id: long}").decode(record(text(value))).toString())
        .contains("payload: " + cause, remedy)
        .doesNotContain("looks like");
  }

  @Test
  void missingColumnsAreBlamedOnlyForARecordWithoutASchema() throws IOException {
    SampleDecoder decoder = decoder("format: connect-json", null);

    assertThat(decoder.decode(record(text("{'schema':null,'payload':" + ROW + "}"))).toString())
        .contains("the pipeline file has no columns, so declare them");
    assertThat(decoder.decode(record(text("{'schema':"))).toString())
        .contains("invalid JSON")
        .doesNotContain("columns");
  }

  @Test
  void theAdviceIsSafeToLog() {
    assertThat(
            ReasonSummary.withoutNames()
                .summarize(
                    "invalid JSON near byte 0: \"x\""
                        + ReasonSummary.FORMAT_ADVICE
                        + "json-schema"))
        .isEqualTo("invalid JSON; the value looks like source.format json-schema");
    assertThat(ReasonSummary.withoutNames().summarize("x" + ReasonSummary.FORMAT_ADVICE + "ann"))
        .doesNotContain("ann");
  }

  private static byte[] sample(Pipeline.Format format, TestRegistry registry) {
    try {
      return switch (format) {
        case JSON -> text(ROW);
        case DEBEZIUM_JSON -> text(CHANGE);
        case CONNECT_JSON ->
            text(
                "{'schema':{'type':'struct','fields':[{'field':'id','type':'int64'},{'field':'name','type':'string'}]},'payload':"
                    + ROW
                    + "}");
        case JSON_SCHEMA -> TestRegistry.framed(registry.add("JSON", "{}"), ROW);
        case DEBEZIUM_JSON_SCHEMA -> TestRegistry.framed(registry.add("JSON", "{}"), CHANGE);
        case AVRO -> registry.register("a", AVRO_ROW).write(ROW);
        case DEBEZIUM_AVRO -> registry.register("b", AVRO_CHANGE).write(CHANGE);
        case PROTOBUF ->
            TestRegistry.framed(
                registry.add("PROTOBUF", "syntax = 'proto3'; " + PROTO_ROW), "\0\10\1\22\1a");
        case DEBEZIUM_PROTOBUF ->
            TestRegistry.framed(
                registry.add("PROTOBUF", "syntax = 'proto3'; " + PROTO_CHANGE),
                "\0\12\1c\22\2\10\1\32\5\10\1\22\1a");
        case CANAL_JSON ->
            text(
                "{'data':[{'id':'1','name':'a'}],'database':'d','es':1700000000000,'id':9,'isDdl':false,'mysqlType':{'id':'bigint','name':'text'},'old':null,'pkNames':['id'],'table':'t','ts':1700000000000,'type':'INSERT'}");
        case MAXWELL_JSON ->
            text(
                "{'database':'d','table':'t','type':'insert','ts':1700000000,'xid':1,'commit':true,'data':"
                    + ROW
                    + "}");
        case OGG_JSON ->
            text(
                "{'table':'D.T','op_type':'I','op_ts':'2023-11-14 22:13:20.000000','current_ts':'2023-11-14T22:13:20.000000','pos':'00000000000000001444','after':"
                    + ROW
                    + "}");
        case DMS_JSON ->
            text(
                "{'data':"
                    + ROW
                    + ",'metadata':{'timestamp':'2023-11-14T22:13:20.000000Z','record-type':'data','operation':'insert','schema-name':'d','table-name':'t'}}");
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private SampleDecoder decoder(String source, @Nullable String columns) throws IOException {
    String file =
        """
        name: orders
        job: ingest
        source: {topics: [orders], %s}
        %s
        event-time: {column: _kafka_timestamp}
        table: {name: shop.orders}
        """;
    return new SampleDecoder(
        PipelineFile.read(
            Files.writeString(
                directory.resolve("p.yaml"),
                file.formatted(source, columns == null ? "" : "columns: " + columns)),
            Map.of()));
  }

  private static KafkaRecord record(byte[] value) {
    return new KafkaRecord("orders", 0, 0, 0, System.currentTimeMillis(), null, value);
  }

  private static byte[] text(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}
