package io.tidewater.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tidewater.cli.testing.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What {@code init} makes of a sample that is for several tables, and of one that only looks so.
 */
class InitManyTablesTest extends InitCase {
  private static final String AT = "'at':'2026-03-02T10:00:00Z'";

  @Test
  void eachKindOfEventGetsItsOwnColumnsTimeAndJob() throws IOException {
    String yaml =
        init(
            "{'type':'click','url':'/a'," + AT + "}",
            "{'type':'order','order_id':'o','revision':1,'updated_at':1772445600}",
            "{'type':'click','url':'/b'," + AT + "}",
            "{'type':'order','order_id':'o','revision':2,'updated_at':1772445601}",
            "{'type':'order','order_id':'p','revision':1,'updated_at':1772445602}");

    assertThat(settings(yaml))
        .containsSubsequence(
            "tables:",
            "- when: {field: type, equals: click}",
            "job: ingest",
            "url: string",
            "column: at",
            "name: orders.click",
            "- when: {field: type, equals: order}",
            "job: upsert",
            "column: updated_at",
            "key: [order_id]",
            "name: orders.order")
        .containsOnlyOnce("url: string", "revision: long");
    assertThat(tablesOf(yaml))
        .containsExactly(
            "orders.click", "orders.order", "orders.click", "orders.order", "orders.order");
  }

  @Test
  void anyTextOfAKindStaysTextAndGetsANameOfItsOwn() throws IOException {
    List<String> kinds =
        List.of(
            "Page-View",
            "page_view",
            "${HOME}",
            "a: #b",
            "日本",
            "x_tombstones",
            "{topic}",
            "null",
            "07");
    String[] records =
        IntStream.range(0, kinds.size())
            .mapToObj(
                i ->
                    "{'meta':{'type':'%s'},'data':{'f%s':1}}"
                        .formatted(kinds.get(i), (char) ('a' + i)))
            .toArray(String[]::new);

    assertThat(tablesOf(init(records)))
        .hasSameSizeAs(kinds)
        .doesNotHaveDuplicates()
        .doesNotContain("null");
  }

  @Test
  void aFieldOfAnyNameTellsKindsThatHaveLittleInCommon() throws IOException {
    String click = "{'what':'c','url':'/a','ref':'x'," + AT + "}";
    String sale = "{'what':'s','cents':1,'sku':'y'," + AT + "}";

    assertThat(init(click, sale, click.replace("/a", "/b"), sale))
        .contains("{field: what, equals: s}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'status':'sent','carrier':1,'code':1} {'status':'lost','why':1,'who':1}",
        "{'type':'view','url':1} {'type':'click','url':1}",
        "{'type':'view','url':1} {'type':'sale','url':1,'cents':1}",
        "{'type':'a','x':1,'y':null} {'type':'b','x':null,'y':1}",
        "{'type':'a','x':{'n':1},'y':null} {'type':'b','x':null,'y':{'n':1}}",
        "{'pay_type':'card','n':1,'m':1,'last4':1} {'pay_type':'bank','n':1,'m':1,'iban':1}",
        "{'event':'cart_created','a':1,'b':1} {'event':'cart_deleted','c':1,'d':1}",
        "{'type':'put','a':1,'b':1} {'type':'delete','c':1,'d':1} {'type':'x','e':1}",
        "{'event':'sent','id':1,'revision':1,'code':1} {'event':'lost','id':1,'revision':2,'why':1}",
        "{'type':'a','x':1} {'type':'b','y':1} {'z':1}",
        "{'type':'a','id':1,'x':1,'__op':'c'} {'type':'b','id':1,'y':1,'__op':'u'}"
      })
  void theseAreOfOneKind(String records) throws IOException {
    assertThat(settings(init((records + " " + records).split(" ", -1)))).doesNotContain("tables:");
  }

  @Test
  void aDatabaseWithSchemasAndKeysNeedsNoEntries() throws IOException {
    Path sample =
        write(
            String.join(
                "\n",
                envelope(null, "{'id':1}", withSchema("orders", "id", "cents")),
                envelope(null, "{'email':1}", withSchema("users", "email", "age")),
                envelope(null, "{'email':1}", null),
                envelope("shop.transaction", null, "{'status':'END','id':'7','event_count':1}"),
                envelope(null, null, withSchema("log", "n", "m"))));
    String yaml = cli().run("init", sample, "--envelope").exits(0).out();

    assertThat(settings(yaml))
        .containsSubsequence(
            "name: shop",
            "job: upsert",
            "topic-pattern: 'shop\\.public\\.(.+)'",
            "name: \"public.{1}\"",
            "- topics: [shop.public.log]",
            "job: ingest")
        .filteredOn(line -> line.startsWith("- "))
        .hasSize(1);
    assertThat(tablesOf(yaml, "--envelope"))
        .containsExactly("public.orders", "public.users", "public.users", "null", "public.log");
  }

  @Test
  void withoutKafkaKeysEachTableHasItsGuess() throws IOException {
    String yaml =
        init(change("orders", "{'id':1,'cents':1}"), change("users", "{'user_id':1,'age':1}"));

    assertThat(settings(yaml))
        .containsSubsequence(
            "- topics: [shop.public.orders]",
            "key: [id]",
            "- topics: [shop.public.users]",
            "key: [user_id]");
    assertThat(tablesOf(yaml)).containsExactly("public.orders", "public.users");
  }

  @Test
  void shardsOfOneTableStayTogether() throws IOException {
    assertThat(
            init(
                change("orders_1", "{'id':1,'cents':1}"), change("orders_2", "{'id':2,'cents':1}")))
        .contains("look like shards")
        .doesNotContain("topic-pattern");
  }

  @Test
  void envelopesSayWhichTopicsThereAre() throws IOException {
    Path sample =
        write(
            String.join(
                "\n",
                envelope("app.users", null, "{'name':'a'}"),
                envelope("app.web", null, "{'type':'view','url':'/'}"),
                envelope("app.web", null, "{'type':'sale','cents':1}"),
                envelope("app.cdc", "{'id':1}", change("orders", "{'id':1,'cents':1}")),
                envelope("app.cdc", "{'id':1}", change("items", "{'id':1,'sku':1}"))));
    String yaml = cli().run("init", sample, "--envelope").exits(0).out();

    assertThat(settings(yaml))
        .contains(
            "topic-pattern: 'app\\.(users|web|cdc)'", "when: {field: source.table, equals: items}");
    assertThat(tablesOf(yaml, "--envelope"))
        .containsExactly(
            "app.users", "app.web_view", "app.web_sale", "app.cdc_orders", "app.cdc_items");
  }

  private List<String> tablesOf(String yaml, Object... options) throws IOException {
    return check(yaml, directory.resolve("orders.jsonl"), options).exits(0).lines().stream()
        .map(line -> Json.parse(line).path("table").asText())
        .toList();
  }

  private static String change(String table, String row) {
    return "{'op':'u','before':null,'after':%s,'source':{'connector':'postgresql','name':'shop','db':'d','schema':'public','table':'%s','lsn':5,'ts_ms':1700000000000}}"
        .formatted(row, table);
  }

  private static String withSchema(String table, String first, String second) {
    return "{'schema':{'type':'struct','fields':[{'field':'op','type':'string'},{'field':'after','type':'struct','fields':[{'field':'%s','type':'int32'},{'field':'%s','type':'int32'}]}]},'payload':%s}"
        .formatted(first, second, change(table, "{'%s':1,'%s':2}".formatted(first, second)));
  }

  private static String envelope(
      @Nullable String topic, @Nullable String key, @Nullable String value) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("topic", topic)
        .put("key", key == null ? null : key.replace('\'', '"'))
        .put("value", value == null ? null : value.replace('\'', '"'))
        .toString();
  }
}
