package io.tidewater.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What {@code init} makes of Debezium's records, where the sample has no Kafka keys. */
class InitChangesTest extends InitCase {
  @Test
  void aTableWithoutAPrimaryKeyKeepsEveryChange() throws IOException {
    String first = change("c", "null", "{'user_id':1,'page':'a'}");
    String second = change("c", "null", "{'user_id':2,'page':'a'}");
    String update = change("u", "{'user_id':2,'page':'a'}", "{'user_id':2,'page':'b'}");

    for (String yaml :
        new String[] {
          init(first, second),
          init(first, second, update),
          init(change("r", "null", "{'id':1,'n':1}"), change("r", "null", "{'id':1,'n':2}"))
        }) {
      assertThat(settings(yaml)).contains("job: ingest");
      assertThat(settings(asOffered(yaml))).contains("upsert:");
    }
  }

  @Test
  void anUpdateWithoutAnOldRowShowsThatThereIsAKey() throws IOException {
    assertThat(
            settings(
                init(
                    change("u", "null", "{'email':'a','n':1}"),
                    change("u", "null", "{'email':'a','n':2}"))))
        .contains("job: upsert", "key: [email]");
    assertThat(
            settings(
                init(
                    change("u", "null", "{'cart_id':1,'line':1}"),
                    change("u", "null", "{'cart_id':1,'line':2}"))))
        .contains("job: upsert", "key: [cart_id, line]");
  }

  @Test
  void anIdThatAnUpdateMayHaveChangedIsNoSurePartOfTheKey() throws IOException {
    String first = "{'invoice_id':1,'line':1,'product_id':1,'__op':'c'}";
    String second = "{'invoice_id':1,'line':2,'product_id':1,'__op':'c'}";
    String moved = "{'invoice_id':1,'line':2,'product_id':2,'__op':'u'}";

    assertThat(settings(init(first, second, moved))).contains("job: ingest");
    assertThat(settings(asOffered(init(first, second, moved)))).contains("key: [invoice_id, line]");
  }

  @Test
  void changesOfUnlikeTablesDoNotShareAKey() throws IOException {
    String other = change("c", "null", "{'id':2,'price':1}").replace("'things'", "'others'");

    assertThat(settings(init(change("c", "null", "{'id':1,'name':'a'}"), other)))
        .containsSubsequence(
            "- topics: [things]", "name: string", "- topics: [others]", "price: long");
  }

  @Test
  void aTruncateDoesNotStopTheJob() throws IOException {
    assertThat(settings(init(change("c", "null", "{'id':1}"), change("t", "null", "null"))))
        .contains("on-truncate: apply");
  }

  @Test
  void withoutASchemaBytesStayTextAndNumbersGetTheirUnit() throws IOException {
    String yaml =
        init(
            change(
                "c",
                "null",
                "{'id':1,'price':'1900','fee':'12.50','due_date':20514,'born_at':1700000000000000}"),
            change(
                "c",
                "null",
                "{'id':2,'price':'1234','fee':'0.10','due_date':20515,'born_at':1700000000000}"));

    assertThat(settings(yaml))
        .contains("price: string", "fee: decimal(18,2)", "due_date: {type: date, unit: days}");
    assertThat(yaml).contains("format: base64");
    assertThat(check(yaml, directory.resolve("orders.jsonl")).lines())
        .map(line -> Json.parse(line).at("/row/born_at").asText())
        .containsExactly("2023-11-14T22:13:20Z", "1970-01-20T16:13:20Z");
  }

  @Test
  void fieldsThatDifferOnlyInCaseGetDeclaredColumns() throws IOException {
    String schema =
        "{'type':'struct','fields':[{'field':'op','type':'string'},{'field':'after','type':'struct','fields':[{'field':'id','type':'int32'},{'field':'n','type':'float'},{'field':'N','type':'string'}]}]}";

    assertThat(
            settings(
                init(
                    "{'schema':%s,'payload':%s}"
                        .formatted(schema, change("c", "null", "{'id':1,'n':1,'N':'2'}")))))
        .contains("id: int", "n: float", "from: [N]", "key: [id]");
  }

  @Test
  void flattenedChangesAreOrderedByTheLogOnlyIfKafkaHasThemOutOfTurn() throws IOException {
    String insert = "{'id':1,'name':'a','__op':'c','__lsn':5,'__source_ts_ms':1700000000000}";
    String delete = "{'id':1,'name':null,'__op':'d','__lsn':6,'__source_ts_ms':1700000000000}";

    assertThat(settings(init(insert, delete)))
        .contains(
            "order-by: [_kafka_offset]",
            "delete-when: {field: __op, equals: d}",
            "column: __source_ts_ms");
    assertThat(settings(init(delete, insert))).contains("order-by: [__source_ts_ms, __lsn]");
  }

  @Test
  void aFlattenedSampleWithoutDeletesIsReadyForThem() throws IOException {
    assertThat(settings(init("{'id':1,'updated_at':1700000000,'__deleted':'false'}")))
        .contains("delete-when: {field: __deleted, equals: \"true\"}", "column: _kafka_timestamp");
  }

  @Test
  void aFlattenedPlaceholderDoesNotOverwriteAValue() throws IOException {
    assertThat(
            settings(
                init(
                    "{'id':1,'text':'a','__op':'c'}",
                    "{'id':1,'text':'__debezium_unavailable_value','__op':'u'}")))
        .contains("job: ingest");
  }

  private static String change(String op, String before, String after) {
    return "{'op':'%s','before':%s,'after':%s,'source':{'connector':'postgresql','table':'things','lsn':5,'ts_ms':1700000000000}}"
        .formatted(op, before, after);
  }
}
