package io.tidewater.jobs.decoding;

import static io.tidewater.jobs.decoding.TestPartition.change;
import static io.tidewater.jobs.decoding.TestPartition.withSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that takes only some of its topic's records. */
class WhenTest {
  private static final String OTHER = FieldMatch.NOT_TAKEN;
  private static final String CLICKS = "when: {field: type, equals: click}";
  private static final String BY_KAFKA = "event-time: {column: _kafka_timestamp}";
  private static final String DEBEZIUM = "source: {topics: [orders], format: debezium-json}";
  private static final String ORDERS = "when: {field: source.table, equals: orders}";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'a':{'b':'x'}}                                   | x
          {'b':'y','c':[1,{'a':{'b':2}},[]],'a':{'b':1.50}} | 1.50
          {'c':'\\n','a':{'c':{},'b':'\\u0078'}}            | x
          {'A':{'B':true,'c':[1]},'d':1}                    | true
          {'A':{'b':'y','c':{'b':1}},'a':{'B':'z','b':'x'}} | x
          {'a':{'b':'x'}, cut off                           | x
          {'a':{'b':null}}                                  |
          {'a':{'b':['x']}}                                 |
          {'a':'x','b':'x'}                                 |
          {}                                                |
          {'schema':{'type':'string'},'payload':{'a':{'b':7}}} | 7
          """)
  void aFieldIsReadAsText(String value, @Nullable String text) throws Exception {
    assertThat(field("a", "b").newReader().textIn(TestPartition.record(0, null, value)))
        .isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[1]", "null", "{'c':tru,'a':1}", "{'a':12x}", "{'c':1", "{'a':'x"})
  void aValueThatBreaksBeforeTheFieldIsUnreadable(String value) {
    assertThatThrownBy(() -> field("a").newReader().textIn(TestPartition.record(0, null, value)))
        .isInstanceOf(BadValueException.class);
  }

  @Test
  void fieldsThatReadTheSameAreEqual() {
    assertThat(field("a"))
        .isEqualTo(field("a"))
        .hasSameHashCodeAs(field("a"))
        .isNotEqualTo(field("b"));
    assertThat(PipelineFields.of(pipeline(), List.of("a"))).isNotEqualTo(field("a"));
  }

  @Test
  void otherRecordsAreIgnoredBeforeTheirColumnsAreRead() {
    TestPartition clicks = plain("job: ingest", "upsert:", "unknown-fields: add");

    assertThat(clicks.send(null, "{'type':'view','id':'no number','page':1}")).isEqualTo(OTHER);
    assertThat(clicks.send(null, "{'id':1}")).isEqualTo(OTHER);
    assertThat(clicks.send("1", null)).isEqualTo(OTHER);
    assertThat(clicks.send(null, "{'id':,'type':'view'}")).startsWith("Dead");
    assertThat(clicks.send(null, "{'type':'click','id':1,'page':'a'}"))
        .isEqualTo("+I id=1 type=click page=a");
  }

  @Test
  void aTombstoneDeletesOnlyWhereItsKeyFits() {
    String upsert = "upsert: {key: id, order-by: _kafka_offset}";
    assertThat(plain("upsert: {key: id, order-by: id}").send("1", null)).isEqualTo(OTHER);

    TestPartition byText = plain(upsert);
    assertThat(byText.send("1", null)).isEqualTo("-D id=1");
    assertThat(byText.send("user-1", null)).isEqualTo(OTHER);
    assertThat(byText.send("{'id':1}", null)).startsWith("Dead");

    TestPartition byJson = plain(upsert, "source: {topics: [orders], key-format: json}");
    assertThat(byJson.send("{'id':1}", null)).isEqualTo("-D id=1");
    assertThat(byJson.send("{'type':'click','id':1}", null)).isEqualTo("-D id=1");
    assertThat(byJson.send("{'type':'view','id':1}", null)).isEqualTo(OTHER);
    assertThat(byJson.send("{'user':1}", null)).isEqualTo(OTHER);
    assertThat(byJson.send("{'id':1,'line':2}", null)).isEqualTo(OTHER);
    assertThat(byJson.send("{'id':1,'line':2}", "{'type':'click','id':1}")).contains("more fields");
  }

  @Test
  void aChangeLogsTombstoneAfterAnotherTablesDeleteDeletesNothing() {
    TestPartition orders = changes();

    assertThat(orders.send("{'id':1}", change("c", "orders", 1, "{'id':1}"))).isEqualTo("+I id=1");
    assertThat(orders.send("{'id':1}", change("d", "users", 2, "{'id':1}"))).isEqualTo(OTHER);
    assertThat(orders.send("{'id':1}", null)).isEqualTo(OTHER);
    assertThat(orders.send("{'id':1}", change("d", "users", 3, "{'id':1}"))).isEqualTo(OTHER);
    assertThat(orders.send("{'id':2}", change("c", "orders", 4, "{'id':2}"))).isEqualTo("+I id=2");
    assertThat(orders.send("{'id':1}", "{'schema':null,'payload':null}")).isEqualTo(OTHER);
    assertThat(orders.send(null, change("t", "users", 5, "null"))).isEqualTo(OTHER);
  }

  @Test
  void afterCompactionTheKeySaysWhoseTombstoneItIs() {
    TestPartition orders = changes();
    Map.of(
            "{'id':1,'__dbz__physicalTableIdentifier':'shop.db.orders'}",
            "-D id=1",
            "{'id':1,'__dbz__physicalTableIdentifier':'shop.db.old_orders'}",
            OTHER,
            "{'id':1}",
            "-D id=1",
            "{'user':1}",
            OTHER)
        .forEach(
            (key, outcome) -> {
              orders.skip();
              assertThat(orders.send(key, null)).as(key).isEqualTo(outcome);
            });
  }

  @Test
  void aLoneTombstoneWhoseKeyMayNameThisTableIsNotIgnored() {
    String key = "{'id':1,'__dbz__physicalTableIdentifier':'%s'}";
    String create = change("c", "orders", 1, "{'id':1}");
    TestPartition rewritten = changes();
    assertThat(rewritten.send(key.formatted("shard1"), create)).isEqualTo("+I id=1");
    assertThat(rewritten.send(key.formatted("shard2"), change("d", "users", 2, "{'id':1}")))
        .isEqualTo(OTHER);
    assertThat(rewritten.send(key.formatted("shard2"), null)).isEqualTo(OTHER);
    rewritten.skip();
    assertThat(rewritten.send(key.formatted("shard1"), null)).contains("Dead", "whole name");

    // PostgreSQL's topics have the schema where MySQL's have the database.
    Map.of("shop.public.orders", "Dead", "shop.db.orders", OTHER)
        .forEach(
            (own, outcome) -> {
              TestPartition byDatabase =
                  new TestPartition(
                      directory,
                      DEBEZIUM,
                      "when: {field: source.db, equals: db}",
                      "columns: {id: long}",
                      "event-time:");
              assertThat(byDatabase.send(key.formatted(own), create)).isEqualTo("+I id=1");
              byDatabase.skip();
              assertThat(byDatabase.send(key.formatted("shop.public.orders"), null))
                  .startsWith(outcome);
            });
  }

  @Test
  void columnsComeFromMatchingRecordsOnly() {
    TestPartition orders =
        new TestPartition(directory, DEBEZIUM, ORDERS, "columns:", "event-time:");

    assertThat(
            orders.send(
                null, withSchema(change("c", "users", 1, "{'id':'a'}"), "id:string", "n:string")))
        .isEqualTo(OTHER);
    assertThat(
            orders.send(
                null,
                withSchema(change("c", "orders", 2, "{'id':1,'n':2}"), "id:int32", "n:int32")))
        .isEqualTo("+I id=1 n=2");
  }

  @Test
  void aFieldThatCanChangeOrIsDroppedIsRefused() {
    assertThatThrownBy(() -> pipeline(DEBEZIUM, "when: {field: source.snapshot, equals: 'true'}"))
        .hasMessageContaining("use where");
    assertThatThrownBy(() -> pipeline(CLICKS, "privacy: {drop: [type]}"))
        .hasMessageContaining("privacy.drop");
    assertThatThrownBy(() -> pipeline("when: {field: type}"))
        .hasMessageContaining("when.equals is missing");
  }

  private TestPartition plain(String... blocks) {
    return new TestPartition(
        directory,
        Stream.concat(Stream.of(CLICKS, BY_KAFKA, "columns: {id: long}"), Stream.of(blocks))
            .toArray(String[]::new));
  }

  private TestPartition changes() {
    return new TestPartition(directory, DEBEZIUM, ORDERS, "columns: {id: long}", "event-time:");
  }

  private RecordField field(String... path) {
    return PipelineFields.of(pipeline(DEBEZIUM), List.of(path));
  }

  private Pipeline pipeline(String... blocks) {
    return PipelineTexts.read(directory, PipelineTexts.with(blocks)).pipeline();
  }
}
