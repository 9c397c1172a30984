package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.Decoded;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which columns a partial update carries. */
class PartialRowsTest {
  private static final String DEBEZIUM = "source: {topics: [orders], format: debezium-json}";
  private static final String IGNORING = "unknown-fields: ignore";

  @TempDir Path directory;

  @Test
  void anAbsentFieldIsNotCarriedAndANullIs() {
    TestPartition orders = partition("columns: {id: int, n: int, s: string, tags: list<int>}");

    assertThat(orders.send(null, "{'id':1,'n':2}"))
        .isEqualTo("+I id=1 n=2 absent=[s, tags, _extra]");
    assertThat(orders.send(null, "{'id':1,'N':null,'tags':null}"))
        .isEqualTo("+I id=1 absent=[s, _extra]");
    assertThat(orders.send(null, "{'id':1,'s':'a','x':null}"))
        .isEqualTo("+I id=1 s=a _extra={'x':null} absent=[n, tags]");
    assertThat(orders.send(null, "{'n':1}")).contains("Dead", "id: it is missing");
    assertThat(orders.send("1", null)).isEqualTo("-D id=1");
  }

  @Test
  void theScannerAndTheParserAgreeWithAPlainWalk() {
    long seed = Long.getLong("seed", System.nanoTime());
    Random random = new Random(seed);
    String columns =
        "columns: {id: int, n: int, city: {type: int, from: to.city}, lat: {type: int, from: to.geo.lat}, box: 'struct<w: int, h: int>'}";
    // The scanner gives up at an escape, and then rests, so each way has a decoder to itself.
    List<TestPartition> ways = List.of(partition(columns, IGNORING), partition(columns, IGNORING));
    for (int i = 0; i < 300; i++) {
      List<String> absent = new ArrayList<>();
      String fields =
          oneOf(random, absent, Map.of("", "n", ",'n':null", "", ",'n':1", ""))
              + oneOf(
                  random,
                  absent,
                  Map.of(
                      "", "city, lat",
                      ",'to':null", "",
                      ",'to':{'city':1}", "lat",
                      ",'to':{'geo':null}", "city",
                      ",'to':{'city':null,'geo':{'lat':null}}", "",
                      ",'to':{'geo':{'lat':1}}", "city"))
              + oneOf(random, absent, Map.of("", "box", ",'box':null", "", ",'box':{'w':1}", ""));
      String expected = absent.isEmpty() ? "" : " absent=" + absent;
      for (int way = 0; way < 2; way++) {
        String record = (way == 0 ? "{'id':1" : "{'i\\u0064':1") + fields + "}";
        assertThat(ways.get(way).send(null, record).replaceFirst("^\\+I.*?( absent=|$)", "$1"))
            .as("%s with seed %d", record, seed)
            .isEqualTo(expected);
      }
    }
    assertThat(ways.get(0).send(null, "{'id':1,'to':{},'n':1,'box':null}"))
        .endsWith("absent=[city, lat]");
  }

  @Test
  void aHeaderOrAKeysFieldIsCarriedIfTheRecordHasIt() {
    TestPartition orders =
        partition(
            "columns: {id: int, who: {type: string, from-key: by.name}, trace: {type: string, from-header: t}}",
            IGNORING);

    assertThat(orders.send("{'by':{'name':'a'}}", "{'id':1}", "t=x"))
        .isEqualTo("+I id=1 who=a trace=x");
    assertThat(orders.send("{'by':null}", "{'id':1}", "t")).isEqualTo("+I id=1");
    assertThat(orders.send("{'by':{}}", "{'id':1}", "t=x"))
        .isEqualTo("+I id=1 trace=x absent=[who]");
    assertThat(orders.send(null, "{'id':1}")).isEqualTo("+I id=1 absent=[who, trace]");
  }

  @Test
  void everyRecordNeedsARequiredColumnAndNoneATokenizedOne() {
    TestPartition orders =
        partition(
            "columns: {id: int, shop: {type: int, required: true}, email: string}",
            "privacy: {tokenize: [email]}",
            IGNORING);

    assertThat(orders.send(null, "{'id':1}")).contains("Dead", "shop", "every partial update");
    assertThat(orders.send(null, "{'id':1,'shop':2}")).isEqualTo("+I id=1 shop=2 absent=[email]");
    assertThat(orders.send(null, "{'id':1,'shop':2,'email':'a@b'}"))
        .matches(".* email=[0-9a-f]{64}");
  }

  @Test
  void anAddedColumnIsCarriedOnlyByRecordsThatHaveItsField() {
    TestPartition orders = partition("columns: {id: int, n: int}", "unknown-fields: add");

    assertThat(orders.send(null, "{'id':1,'paid':null}")).contains("Dead", "paid", "no type");
    assertThat(orders.send(null, "{'id':1,'paid':5}")).isEqualTo("+I id=1 paid=5 absent=[n]");
    assertThat(orders.send(null, "{'id':1,'n':1}")).isEqualTo("+I id=1 n=1 absent=[paid]");
    assertThat(orders.send(null, "{'id':1,'paid':null}")).isEqualTo("+I id=1 absent=[n]");
    assertThat(orders.send(null, "{'id':1,'paid':'some'}")).contains("Dead", "paid");
  }

  @Test
  void aReaderThatHasNotMetAnAddedColumnClearsItOrLeavesItAlone() throws IOException {
    Pipeline pipeline =
        PipelineTexts.read(
                directory, PipelineTexts.with(blocks("columns: {id: int}", "unknown-fields: add")))
            .pipeline();
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("memory", Map.of());
      Table table = TableSetup.plan(pipeline, catalog).apply();
      table
          .updateSchema()
          .addColumn("paid", Types.LongType.get())
          .addColumn("note", Types.StringType.get())
          .commit();
      TableAccess access =
          new TableAccess() {
            @Override
            public <T> T with(Function<Table, T> work) {
              return work.apply(table);
            }
          };

      Decoded decoded =
          PipelineFormats.of(pipeline, table, access)
              .live()
              .newDecoder()
              .decode(TestPartition.record(0, null, "{'id':1,'paid':null}"));

      List<Types.NestedField> columns = table.schema().columns();
      assertThat(decoded)
          .isInstanceOfSatisfying(
              Decoded.Row.class,
              row -> {
                assertThat(row.schema()).isEqualTo(table.schema().schemaId());
                assertThat(row.absent()).map(i -> columns.get(i).name()).containsExactly("note");
              });
    }
  }

  @Test
  void aComputedColumnIsCarriedWithItsInput() {
    TestPartition orders =
        partition(
            "columns: {id: int, cents: {type: int, store: false}, twice: {type: int, expr: cents * 2}, next: {type: int, expr: id + 1}, odd: {type: int, expr: 'CASE WHEN id = 3 THEN 0 ELSE cents END'}}",
            "where: id < 9");

    assertThat(orders.send(null, "{'id':1,'cents':2}"))
        .isEqualTo("+I id=1 twice=4 next=2 odd=2 absent=[_extra]");
    assertThat(orders.send(null, "{'id':1,'cents':null}"))
        .isEqualTo("+I id=1 next=2 absent=[_extra]");
    assertThat(orders.send(null, "{'id':1,'x':1}"))
        .isEqualTo("+I id=1 next=2 _extra={'x':1} absent=[twice, odd]");
    assertThat(orders.send(null, "{'id':3}")).contains("Dead", "odd", "without cents");
    assertThat(orders.send(null, "{'id':9}")).isEqualTo("-D id=9");
    assertThatThrownBy(
            () ->
                partition("columns: {id: int, n: int, m: {type: int, expr: 'COALESCE(n, 0)'}}")
                    .send(null, "{}"))
        .hasMessageContainingAll(":4:", "has a value while", "upsert.partial");
  }

  @Test
  void aChangeCarriesTheFieldsOfItsRow() {
    TestPartition orders =
        new TestPartition(
            directory,
            DEBEZIUM,
            "event-time:",
            "upsert: {key: id, partial: true}",
            "columns: {id: int, n: int, s: string}",
            IGNORING);

    assertThat(orders.send(null, TestPartition.change("u", "t", 1, "{'id':1,'n':null}")))
        .isEqualTo("+I id=1 absent=[s]");
    assertThat(
            orders.send(
                null,
                TestPartition.withSchema(
                    TestPartition.change("u", "t", 2, "{'id':1,'s':'a'}"), "id:int32", "s:string")))
        .isEqualTo("+I id=1 s=a absent=[n]");
    assertThat(orders.send(null, TestPartition.change("d", "t", 3, "{'id':1}")))
        .isEqualTo("-D id=1");
  }

  private static String oneOf(Random random, List<String> absent, Map<String, String> choices) {
    String fields = choices.keySet().stream().sorted().toList().get(random.nextInt(choices.size()));
    Optional.ofNullable(choices.get(fields))
        .filter(names -> !names.isEmpty())
        .ifPresent(absent::add);
    return fields;
  }

  private TestPartition partition(String... blocks) {
    return new TestPartition(directory, blocks(blocks));
  }

  private static String[] blocks(String... more) {
    return Stream.concat(
            Stream.of("event-time: {column: _kafka_timestamp}", "upsert: {key: id, partial: true}"),
            Stream.of(more))
        .toArray(String[]::new);
  }
}
