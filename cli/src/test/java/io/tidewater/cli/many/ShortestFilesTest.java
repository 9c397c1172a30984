package io.tidewater.cli.many;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two usual files with many tables, with no option added, on the embedded broker. */
@Tag("slow")
class ShortestFilesTest {
  private static final String AT = "'at':'2026-03-02T10:00:00Z'";

  @TempDir Path directory;
  private Cli cli;
  private Path file;
  private int lsn;

  @BeforeEach
  void open() {
    cli = new Cli(directory.resolve("home"));
    file = directory.resolve("pipeline.yaml");
  }

  @Test
  void entriesFilterComputeAndReadKeysAndHeaders() throws IOException {
    Files.writeString(
        file,
        """
        name: events
        source: {topics: [events, orders]}
        event-time: {column: at}
        tables:
          - job: ingest
            when: {field: type, equals: click}
            where: "NOT is_test"
            columns:
              at: timestamptz
              is_test: {type: boolean, store: false}
              trace: {type: string, from-header: trace-id}
              visitor: {type: string, from-key: true}
            table: {name: web.clicks}
          - job: upsert
            topics: [orders]
            columns:
              id: string
              at: timestamptz
              cents: long
              amount: {type: "decimal(12,2)", expr: "cents * 0.01"}
            upsert: {key: [id]}
            table: {name: shop.orders}
        """);
    Path orders = lines("{'id':'o','cents':1250," + AT + "}", "{'id':'p','cents':'x'," + AT + "}");
    cli.run("produce", file, orders, "--topic", "orders").exits(0);
    Path events =
        lines(
            envelope("v-1", "{'type':'click','is_test':false," + AT + "}"),
            envelope("v-2", "{'type':'click','is_test':true," + AT + "}"),
            envelope("v-3", "{'type':'view'}"));
    cli.run("run", file, "--input", events, "--envelope").exits(0);

    assertThat(cells("web.clicks", "trace", "visitor", "is_test")).containsExactly("t-1 v-1 ");
    assertThat(cells("shop.orders", "id", "cents")).containsExactly("o 1250");
    assertThat(cli.run("scan", file, "--table", "shop.orders").out()).contains("12.50");
    assertThat(Json.parse(cli.run("status", file, "--json").exits(0).out()).get("tables"))
        .map(
            table ->
                table.get("table").asText()
                    + " "
                    + texts(table.get("counts"), "read", "accepted", "held", "dead", "ignored"))
        .containsExactly("shop.orders 2 1 0 1 0", "web.clicks 5 1 0 0 4");
    cli.run("audit", file).exits(0);
  }

  @Test
  void aDatabaseWithoutSchemasIsMirroredByItsValues() throws IOException {
    Files.writeString(
        file,
        """
        name: shop
        job: upsert
        source:
          topic-pattern: 'shop\\.public\\.(.+)'
          format: debezium-json
        table:
          name: 'mirror.{1}'
        """);
    send(
        "items",
        change("c", 1, "'n':1,'weight':2,'note':null"),
        change("c", 2, "'n':2,'weight':2.5,'note':null"));
    send("prices", change("c", 1, "'price':'AYag'"), change("c", 2, "'price':'BNI='"));
    assertThat(cli.run("run", file, "--until-caught-up").err())
        .contains("mirror.prices", "price looks like a decimal");
    assertThat(cells("mirror.items", "id", "weight")).containsExactly("1 2", "2 2.5");

    send(
        "items",
        change("u", 1, "'n':9000000000,'weight':1,'note':'new'"),
        change("u", 2, "'n':'007','weight':1,'note':null"));
    Files.writeString(
        file,
        """
        tables:
          - topics: [shop.public.prices]
            columns: {id: long, price: {type: 'decimal(10,2)', format: base64}}
        """,
        StandardOpenOption.APPEND);
    cli.run("run", file, "--until-caught-up").exits(0);

    assertThat(cells("mirror.items", "id", "n", "note", "_extra"))
        .containsExactly("1 9000000000 new null", "2 null null {\"n\":\"007\"}");
    assertThat(cli.run("scan", file, "--table", "mirror.prices").out())
        .contains("1000.00", "12.34");
    cli.run("audit", file).exits(0);
  }

  private String change(String op, int id, String fields) {
    return envelope(
        "{'id':%d}".formatted(id),
        "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':1772445600000},'after':{'id':%d,%s}}"
            .formatted(op, ++lsn, id, fields));
  }

  private static String envelope(String key, String value) {
    return "{'key':%s,'value':%s,'headers':{'trace-id':'t-1'}}"
        .formatted(Json.text(key.replace('\'', '"')), Json.text(value.replace('\'', '"')));
  }

  private void send(String table, String... changes) throws IOException {
    cli.run("produce", file, lines(changes), "--envelope", "--topic", "shop.public." + table)
        .exits(0);
  }

  private Path lines(String... lines) throws IOException {
    return Files.writeString(
        Files.createTempFile(directory, "input", ".jsonl"),
        String.join("\n", lines).replace('\'', '"'));
  }

  private List<String> cells(String table, String... columns) {
    return cli.run("scan", file, "--table", table).exits(0).lines().stream()
        .map(line -> texts(Json.parse(line), columns))
        .sorted()
        .toList();
  }

  private static String texts(JsonNode object, String... fields) {
    return Stream.of(fields)
        .map(field -> object.path(field).asText())
        .collect(Collectors.joining(" "));
  }
}
