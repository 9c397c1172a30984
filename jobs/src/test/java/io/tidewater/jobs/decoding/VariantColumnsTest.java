package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Decoded;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.Variant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Variants together with privacy, expressions, Kafka keys and schemas. */
class VariantColumnsTest {
  @TempDir Path directory;

  @Test
  void aPrivateFieldIsLeftOutAtAnyDepth() throws IOException {
    Decoding decoding =
        decoding(
            "json",
            "v: variant, all: list<variant>, by: 'map<string,variant>', mail: {type: string, from: v.mail}",
            "privacy: {drop: [v.card.pan, all.ssn, by.k.ssn], tokenize: [mail]}");

    String record =
        "{'id':1,'v':{'mail':'secret','Card':[{'PAN':'secret','cvc':1},'{secret}'],'pan':2},'all':[[{'ssn':{'secret':1},'a':3}]],'by':{'K':{'SSN':'secret'}}}";

    assertThat(decoding.row(record))
        .startsWith("id=1 v={'Card':[{'cvc':1},'{}'],'pan':2} all=[[{'a':3}]]")
        .doesNotContain("secret", "_extra");
    RowData row = ((Decoded.Row) decoding.decode(record)).row();
    assertThat(row.getMap(3).valueArray().getVariant(0).toJson()).isEqualTo("{}");
    for (Variant each : List.of(row.getVariant(1), row.getArray(2).getVariant(0))) {
      assertThat(new String(((BinaryVariant) each).getMetadata(), UTF_8)).doesNotContain("secret");
    }
    assertThat(decoding.reason("{'id':1,'v':{'secret':1e999}}"))
        .startsWith("v: ")
        .doesNotContain("secret", "999");
  }

  @Test
  void anExpressionSeesItsJsonAndCanGiveOne() throws IOException {
    Decoding decoding =
        decoding(
            "json",
            "v: variant, kind: {type: string, expr: \"JSON_VALUE(v, '$.kind')\"}, raw: {type: string, store: false}, parsed: {type: variant, expr: raw}",
            "where: v IS NULL OR NOT JSON_EXISTS(v, '$.test')");

    assertThat(decoding.row("{'id':1,'v':{'kind':'a'},'raw':'[1, 2.5]'}"))
        .isEqualTo("id=1 v={'kind':'a'} kind=a parsed=[1,2.5]");
    assertThat(decoding.row("{'id':1,'raw':'null'}")).isEqualTo("id=1");
    assertThat(((Decoded.Row) decoding.decode("{'id':1,'v':{'test':1}}")).row().getRowKind())
        .isEqualTo(RowKind.DELETE);
    assertThat(decoding.reason("{'id':1,'raw':'secret'}"))
        .contains("parsed", "is not JSON")
        .doesNotContain("secret");
  }

  @Test
  void itTakesAFieldWhateverItsSchemaSays() throws IOException {
    Decoding decoding = decoding("debezium-json", "v: variant, doc: {type: variant, format: json}");
    String change = TestPartition.change("c", "t", 1, "{'id':1,'v':%s,'doc':'{\\'a\\': 1}'}");

    assertThat(
            decoding.row(
                TestPartition.withSchema(
                    change.formatted("7"), "id:int32", "v:int32", "doc:string")))
        .isEqualTo("id=1 v=7 doc={'a':1}");
    assertThat(
            decoding.row(
                TestPartition.withSchema(
                    change.formatted("'7'"), "id:int32", "v:string", "doc:string")))
        .isEqualTo("id=1 v='7' doc={'a':1}");
    assertThat(decoding.row(change.formatted("[{}]"))).isEqualTo("id=1 v=[{}] doc={'a':1}");
  }

  @Test
  void itAddsNoColumnsAndCanBeAKafkaKey() throws IOException {
    Decoding decoding = decoding("json", "v: variant", "unknown-fields: add");

    assertThat(decoding.row("{'id':1,'v':{'a':1},'n':2}")).isEqualTo("id=1 v={'a':1} n=2");
    assertThat(
            new TestPartition(
                    directory,
                    "job: ingest",
                    "upsert:",
                    "event-time: {column: _kafka_timestamp}",
                    "columns: {k: {type: variant, from-key: true}}")
                .send("{'a':[1]}", "{}"))
        .isEqualTo("+I k={'a':[1]}");
  }

  private Decoding decoding(String format, String columns, String... more) throws IOException {
    List<String> lines = new ArrayList<>(List.of(more));
    lines.add("table: {name: shop.orders}");
    lines.add("columns: {id: long, " + columns + "}");
    if (format.equals("json")) {
      lines.add("event-time: {column: _kafka_timestamp}");
    }
    return new Decoding(directory, format, lines.toArray(String[]::new));
  }
}
