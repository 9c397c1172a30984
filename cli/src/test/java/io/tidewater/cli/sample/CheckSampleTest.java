package io.tidewater.cli.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckSampleTest {
  @TempDir Path directory;

  @Test
  void showsEachRecordsFateAndLine() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: upsert
            source: {topics: [orders]}
            columns: {id: long, amount: "decimal(12,2)"}
            event-time: {column: _kafka_timestamp}
            upsert: {key: id, delete-when: {field: op, equals: delete}}
            """);

    Outcome outcome =
        check(pipeline, "{'id':1,'amount':12.5}\n\n{'id':1,'op':'delete'}\n{'id':'x'}").exits(1);

    assertThat(outcome.lines()).hasSize(3);
    assertThat(outcome.lines().get(0))
        .startsWith(json("{'record':1,'line':1,'result':'row','row':{'id':1,'amount':12.50,"));
    assertThat(outcome.lines().get(1))
        .isEqualTo(json("{'record':2,'line':3,'result':'delete','key':{'id':1}}"));
    assertThat(outcome.lines().get(2))
        .startsWith(json("{'record':3,'line':4,'result':'dead','reason':'id: expected a long"));
    assertThat(outcome.err()).contains("is valid", "3 records: row 1, delete 1, dead 1.");
    assertThat(check(pipeline, json("{'key':'7','value':null}"), "--envelope").exits(0).out())
        .contains(json("'key':{'id':7}"));
    assertThat(check(pipeline, "\n").exits(1).err()).contains("Found no record");
    assertThat(directory.resolve("home")).doesNotExist();
  }

  @Test
  void namesTheColumnsThatNoRecordFills() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: ingest
            source: {topics: [orders]}
            unknown-fields: ignore
            event-time: {column: _kafka_timestamp}
            columns:
              id: long
              ammount: long
              city: {type: string, from: adress.city}
              zip: string
              note: string
              coupon: string
              seldom: long
              items: "list<struct<sku: string, quantiy: long>>"
              buyer: "struct<name: string>"
            """);
    String record =
        "{'id':1,'amount':2,'address':{'city':'Oslo','zip':'1'},'note':null,'items':[{'sku':'a','quantity':1}]}";

    assertThat(check(pipeline, record + "\n{'seldom':1}").exits(0).err().lines())
        .filteredOn(line -> line.contains("No record fills"))
        .map(line -> line.replace("Warning: No record fills the column ", ""))
        .containsExactly(
            "ammount. Did you mean the field amount?",
            "city. Did you mean the field address.city?",
            "zip. Did you mean the field address.zip?",
            "note. Its field is always null.",
            "coupon. No value was found at coupon.",
            "items.quantiy. Did you mean the field items.quantity?",
            "buyer. No value was found at buyer.");
  }

  @Test
  void suggestsAHeaderAndAsksForAnEnvelopeOnlyWithoutOne() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: ingest
            source: {topics: [orders]}
            event-time: {column: _kafka_timestamp}
            columns: {n: long, trace: {type: string, from-header: trace_id}}
            """);

    assertThat(
            check(pipeline, "{'value':'{}','headers':{'trace-id':'t'}}", "--envelope")
                .exits(0)
                .err())
        .contains("from the header trace_id. Did you mean the header trace-id?")
        .doesNotContain("--envelope");
    assertThat(check(pipeline, "{}").exits(0).err()).contains("only with --envelope");
  }

  @Test
  void looksForAColumnsFieldInsideAChange() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: upsert
            source: {topics: [orders], format: debezium-json}
            columns: {id: long, fullname: string}
            upsert: {key: id}
            """);
    String change =
        "{'op':'c','after':{'id':1,'full_name':'a'},'source':{'connector':'postgresql','lsn':5,'ts_ms':1700000000000}}";

    assertThat(check(pipeline, change).exits(0).err())
        .contains("fullname. Did you mean the field full_name?");
  }

  @Test
  void printsEveryTypeAsScanDoes() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: ingest
            source: {topics: [orders]}
            event-time: {column: at}
            columns:
              at: timestamptz
              all: "struct<a: boolean, b: int, c: float, d: date, e: time, f: timestamp,
                g: timestamptz_ns, h: uuid, i: binary, j: fixed[1], k: list<date>,
                l: map<date,decimal(3,2)>>"
            """);
    String fields =
        json(
            "{'at':'2020-03-02T09:47:00.250Z','all':{'a':true,'b':1,'c':1.5,'d':'2020-03-02',"
                + "'e':'09:47:00','f':'1969-03-02T09:47:00.000001','g':'2020-03-02T09:47:00.000000001Z',"
                + "'h':'123e4567-e89b-12d3-a456-426614174000','i':'AQI=','j':'AQ==',"
                + "'k':['2020-03-02',null],'l':{'2020-03-02':1.50}}");

    assertThat(check(pipeline, fields + "}").exits(0).out()).contains(fields + ",\"_extra\":null");
  }

  @Test
  void aTruncateThatStopsTheJobIsAFault() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: upsert
            source: {topics: [orders], format: debezium-json}
            columns: {id: long}
            upsert: {key: id}
            """);

    Outcome outcome =
        check(
                pipeline,
                "{'ts_ms':1}\n{'op':'t','source':{'connector':'postgresql','lsn':5,'ts_ms':1700000000000}}")
            .exits(1);

    assertThat(outcome.lines())
        .map(line -> Json.parse(line).get("result").asText())
        .containsExactly("ignored", "stop");
  }

  @Test
  void avroNeedsAnEnvelope() throws IOException {
    Path pipeline =
        pipeline(
            """
            job: ingest
            source: {topics: [orders], format: avro, schema-registry: {url: "http://127.0.0.1:1"}}
            event-time: {column: _kafka_timestamp}
            """);

    assertThat(check(pipeline, "{}").exits(2).err()).contains("Avro", "value_base64");
    assertThat(cli().run("produce", pipeline, "-").exits(2).err()).contains("value_base64");
  }

  private Path pipeline(String text) throws IOException {
    return Files.writeString(
        directory.resolve("orders.yaml"), "name: orders\ntable: {name: shop.orders}\n" + text);
  }

  private Outcome check(Path pipeline, String sample, Object... options) {
    return cli()
        .pipe(
            json(sample).getBytes(UTF_8),
            Stream.concat(Stream.of("check", pipeline, "--sample", "-"), Stream.of(options))
                .toArray());
  }

  private Cli cli() {
    return new Cli(directory.resolve("home"));
  }

  private static String json(String withSingleQuotes) {
    return withSingleQuotes.replace('\'', '"');
  }
}
