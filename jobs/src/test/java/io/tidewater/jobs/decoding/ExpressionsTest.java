package io.tidewater.jobs.decoding;

import static io.tidewater.jobs.decoding.TestPartition.change;
import static io.tidewater.jobs.decoding.TestPartition.withSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.Decoded;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What filters and computed columns make of records. */
@Tag("slow")
class ExpressionsTest {
  private static final String FILTERED = "filtered";
  private static final String BY_KAFKA = "event-time: {column: _kafka_timestamp}";
  private static final String DEBEZIUM = "source: {topics: [orders], format: debezium-json}";
  private static final String UNCHANGED = "__debezium_unavailable_value";

  @TempDir Path directory;

  @Test
  void theFilterComesBeforeOtherExpressionsAndRules() {
    TestPartition events =
        ingest(
            "where: n <> 0 AND NOT test",
            "columns: {share: {type: int, expr: half / n, max: 9}, half: {type: int, expr: total / 2, store: false}, total: {type: int, required: true},"
                + " n: int, test: {type: boolean, store: false}}");
    assertThat(events.send(null, "{'total':12,'n':2,'test':false,'share':'x','more':1}"))
        .isEqualTo("+I share=3 total=12 n=2 _extra={'share':'x','more':1}");
    assertThat(events.send(null, "{'n':0,'test':false}")).isEqualTo(FILTERED);
    assertThat(events.send(null, "{'total':12,'n':2}")).isEqualTo(FILTERED);
    assertThat(events.send(null, "{'total':12,'n':2,'test':'maybe'}")).contains("Dead", "test");
    assertThat(events.send(null, "{'total':99,'n':1,'test':false}")).contains("Dead", "share");
  }

  @Test
  void aVersionThatFailsIsADeleteOnlyWhereKeysAreUpdated() {
    String columns = "columns: {id: int, v: int, n: int, inverse: {type: int, expr: 6 / n}}";
    TestPartition upsert =
        partition(
            columns,
            "where: n > 0",
            "upsert: {key: id, order-by: v, delete-when: {field: gone, equals: true}}");
    assertThat(upsert.send(null, "{'id':1,'v':1,'n':2}")).isEqualTo("+I id=1 v=1 n=2 inverse=3");
    assertThat(upsert.send(null, "{'id':1,'v':2,'n':0}")).startsWith("-D id=1 v=2");
    assertThat(upsert.send(null, "{'id':1,'v':3}")).startsWith("-D id=1 v=3");
    assertThat(upsert.send(null, "{'id':1,'v':4,'gone':true}")).startsWith("-D id=1 v=4");
    assertThat(upsert.send(null, "{'id':1,'n':0}")).contains("Dead", "order-by");
    assertThat(upsert.send("1", "{'v':5,'n':0}")).isEqualTo(FILTERED);
    assertThat(
            partition(columns, "where: n > 0", "upsert: {key: id, order-by: _kafka_offset}")
                .send("1", null))
        .isEqualTo("-D id=1");
    assertThat(
            ingest(columns, "where: n > 0", "ingest: {dedupe-by: inverse}").send(null, "{'n':0}"))
        .isEqualTo(FILTERED);
    assertThat(
            partition(
                    columns,
                    "where: n > 0",
                    "job: rollup",
                    "upsert:",
                    "rollup: {window: {tumbling: 1h}, group-by: inverse, aggregates: {s: sum(inverse)}}")
                .send(null, "{'n':0}"))
        .isEqualTo(FILTERED);
    // A history's delete is a change without values.
    assertThat(
            partition(columns, "where: n > 0", "job: history", "upsert:", "history: {key: id}")
                .send(null, "{'id':1,'n':0}"))
        .isEqualTo("+I id=1");
  }

  @Test
  void aComputedEventTimeOrdersDeletesToo() {
    TestPartition upsert =
        partition(
            "event-time: {column: at}",
            "where: n > 0",
            "upsert: {key: id, delete-when: {field: gone, equals: true}}",
            "columns: {id: int, n: int, s: {type: long, store: false}, at: {type: timestamptz, expr: 'TO_TIMESTAMP_LTZ(s, 0)'}}",
            "table: {name: shop.orders, partition-by: day(at)}");
    assertThat(upsert.send(null, "{'id':1,'n':1,'s':60}"))
        .isEqualTo("+I id=1 n=1 at=1970-01-01T00:01");
    assertThat(upsert.send(null, "{'id':1,'n':0,'s':120}"))
        .isEqualTo("-D id=1 n=0 at=1970-01-01T00:02");
    assertThat(upsert.send(null, "{'id':1,'n':'bad','s':180,'gone':true}"))
        .isEqualTo("-D id=1 at=1970-01-01T00:03");
  }

  @Test
  void aDatabasesDeleteNeedsOnlyItsKey() {
    String columns = "columns: {id: int, n: int, inverse: {type: int, expr: 6 / n}}";
    TestPartition mirror = partition(DEBEZIUM, "event-time:", columns, "where: n > 0");
    assertThat(mirror.send("{'id':1}", change("u", "orders", 1, "{'id':1,'n':0}")))
        .startsWith("-D id=1");
    assertThat(mirror.send("{'id':1}", change("d", "orders", 2, "{'id':1,'n':0}")))
        .isEqualTo("-D id=1");
    TestPartition archive = ingest(DEBEZIUM, "event-time:", columns, "where: n > 0");
    assertThat(archive.send("{'id':1}", change("d", "orders", 1, "{'id':1}"))).isEqualTo("+I id=1");
    assertThat(archive.send("{'id':2}", change("d", "orders", 2, "{'id':2,'n':-1}")))
        .isEqualTo(FILTERED);
  }

  @Test
  void aValueThatIsLeftOutIsNeverTakenForANull() {
    String update = change("u", "orders", 1, "{'id':1,'n':1,'body':'" + UNCHANGED + "'}");
    String columns =
        "columns: {id: int, n: int, body: {type: string, store: false}, size: {type: int, expr: '%s'}}";
    assertThat(
            partition(DEBEZIUM, "event-time:", columns.formatted("n"), "where: body <> 'x'")
                .send(null, update))
        .contains("Dead", "where: it needs body");
    assertThat(
            partition(DEBEZIUM, "event-time:", columns.formatted("CHAR_LENGTH(body) + n"))
                .send(null, update))
        .contains("Dead", "size: it needs body");
    assertThat(
            partition(
                    DEBEZIUM, "event-time:", columns.formatted("CHAR_LENGTH(body)"), "where: n > 1")
                .send(null, update))
        .startsWith("-D id=1");
    Decoded kept =
        new SampleDecoder(
                file(DEBEZIUM, "event-time:", columns.formatted("CHAR_LENGTH(body) + id")))
            .decode(TestPartition.record(0, null, update));
    assertThat(((Decoded.Row) kept).unchanged()).containsExactly(2);
  }

  @Test
  void inferredColumnsAreFilteredAsTheyChange() {
    TestPartition mirror = partition(DEBEZIUM, "event-time:", "columns:", "where: n > 1");
    assertThat(
            mirror.send(
                null,
                withSchema(change("c", "orders", 1, "{'id':1,'n':2}"), "id:int32", "n:int32")))
        .isEqualTo("+I id=1 n=2");
    assertThat(
            mirror.send(
                null,
                withSchema(
                    change("c", "orders", 2, "{'a':'x','n':9000000000,'id':2}"),
                    "a:string",
                    "n:int64",
                    "id:int32")))
        .isEqualTo("+I id=2 n=9000000000 a=x");
    assertThat(mirror.send(null, withSchema(change("u", "orders", 3, "{'id':1}"), "id:int32")))
        .isEqualTo("-D id=1");
  }

  @Test
  void aValueThatDoesNotFitItsInferredColumnIsNotFilteredAsANull() {
    TestPartition mirror = partition(DEBEZIUM, "event-time:", "columns:", "where: n > 1");
    assertThat(
            mirror.send(
                null,
                withSchema(change("c", "orders", 1, "{'id':1,'n':2}"), "id:int32", "n:int32")))
        .startsWith("+I");
    assertThat(mirror.send(null, change("u", "orders", 2, "{'id':1,'n':2.5}")))
        .startsWith("Dead[reason=n: ");
  }

  @Test
  void theKafkaKeyCanBeRead() {
    TestPartition events =
        ingest(
            "where: k <> 'x'",
            "columns: {k: {type: string, from-key: true, store: false}, big: {type: string, expr: UPPER(k)}}");
    assertThat(events.send("a", "{}")).isEqualTo("+I big=A");
    assertThat(events.send("x", "{}")).isEqualTo(FILTERED);
  }

  @Test
  void anUnstoredFieldIsNotAddedAsAColumn() {
    TestPartition events =
        ingest(
            "unknown-fields: add",
            "columns: {n: {type: int, store: false}, twice: {type: int, expr: n * 2}}");
    assertThat(events.send(null, "{'n':2,'more':'x'}")).isEqualTo("+I twice=4 more=x");
    assertThat(events.send(null, "{'n':2,'twice':1}")).contains("Dead", "a column of this name");
    assertThat(events.send(null, "{'n':9000000000}")).contains("Dead", "n: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
      where: nope > 1                     # 8: where names nope, which is not a column
      where: revision + 1                 # 8: where gives a value of type BIGINT, but a boolean is needed
      where: revision > TRUE              # 8: where is not valid: Cannot apply '>'
      where: (revision > 1                # 8: where is not valid: Encountered the end
      where: NOPE(id)                     # 8: where is not valid: No match found for function signature NOPE
      where: LEFT(id, revision) = 'a'     # 8: where passes a function or an operator a type that it cannot take
      where: SUM(revision) > 1            # 8: where is not valid
      where: at > '2020-13-01'            # 8: where has a text that is not a value of column at
      where: at < current_timestamp       # 8: where uses CURRENT_TIMESTAMP, which reads the clock
      where: at < `now`/**/()             # 8: where uses NOW
      where: revision < UNIX_TIMESTAMP( ) # 8: where uses UNIX_TIMESTAMP
      where: RAND() < 0.5                 # 8: where uses RAND, which is random
      where: id IN (SELECT 'a')           # 8: where uses SELECT
      columns: {id: int, a: {type: int, expr: 'UPPER(''x'')'}}  # 4: columns.a.expr gives a value of type
      columns: {id: int, a: {type: int, expr: a + 1}}           # 4: columns.a.expr depends on a column that is computed from itself
      columns: {id: int, a: {type: int, expr: id, from: b}}     # 4: columns.a.from does not apply
      columns: {n: int, id: {type: int, expr: n}}               # 4: columns.id.expr computes a key column
      columns: {id: {type: int, store: false}, n: int}          # 6: upsert.key: 'id' has store: false
      """)
  void aMistakeIsReportedWithItsLine(String block, String message) {
    assertThatThrownBy(() -> PipelineFormats.requireReady(file(block).pipeline()))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContaining("p.yaml:" + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
      where: id = 'a' && revision > 1     # write AND, OR and NOT
      where: id::int > 1                  # write CAST(x AS type)
      where: id = 'a                      # close every quote
      where: id + 'x' = 'ax'              # join texts with ||
      """)
  void aHabitFromAnotherLanguageGetsItsOwnRemedy(String block, String remedy) {
    assertThatThrownBy(() -> PipelineFormats.requireReady(file(block).pipeline()))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContaining(remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
      {drop: email}         # {type: string, store: false}  # reads 'email', which is private
      {tokenize: email}     # string                        # reads 'email', which is private
      {drop: user.email}    # {type: string, from: user.email, store: false} # would read in clear
      {tokenize: copy}      # string                        # fills a private column
      {drop: copy}          # string                        # fills a private column
      """)
  void aPrivateFieldCannotBeCopied(String privacy, String email, String message) {
    assertThatThrownBy(
            () ->
                file(
                    "privacy: " + privacy,
                    "columns: {id: int, email: "
                        + email
                        + ", copy: {type: string, expr: LOWER(email)}}"))
        .hasMessageContaining(message);
  }

  @Test
  void sizeAndNestingAreLimited() {
    assertThatThrownBy(() -> file("where: " + "(".repeat(201) + "TRUE" + ")".repeat(201)))
        .hasMessageContaining("200 levels of brackets");
    assertThatThrownBy(() -> file("where: " + "ABS(".repeat(17) + "1" + ")".repeat(17)))
        .hasMessageContaining("16 levels of functions");
    assertThatThrownBy(() -> file("where: " + "1 + ".repeat(2500) + "1"))
        .hasMessageContaining("5,000 words");
    String many =
        IntStream.range(0, 200).mapToObj(n -> "n = " + n).collect(Collectors.joining(" OR "));
    String list =
        IntStream.range(1180, 1200).mapToObj(Integer::toString).collect(Collectors.joining(","));
    TestPartition events =
        ingest(
            "columns: {n: int}",
            "where: "
                + "(".repeat(198)
                + many
                + ")".repeat(198)
                + " OR n IN ("
                + list
                + ") OR n * n < 0");
    assertThat(events.send(null, "{'n':1199}")).isEqualTo("+I n=1199");
    assertThat(events.send(null, "{'n':1200}")).isEqualTo(FILTERED);
    assertThat(events.send(null, "{'n':60000}")).contains("too large");
  }

  @Test
  void theFingerprintFollowsEveryExpression() {
    String columns = "columns: {id: int, a: {type: int, %s}, b: {type: int, store: false%s}}";
    List<String> prints =
        Stream.of(
                file(columns.formatted("expr: b", "")),
                file(columns.formatted("expr: b + 1", "")),
                file(columns.formatted("expr: b", ", from: c")),
                file(columns.formatted("expr: b", ""), "where: a > 0"),
                file(columns.formatted("expr: b", ""), "where: a > 1"),
                file(columns.formatted("from: a", "")))
            .map(
                file -> {
                  Pipeline pipeline = file.pipeline();
                  InMemoryCatalog catalog = new InMemoryCatalog();
                  catalog.initialize("test", Map.of());
                  TableSetup.plan(pipeline, catalog).apply();
                  return DecodingFingerprint.of(
                      pipeline,
                      pipeline.target().rows(),
                      catalog.loadTable(TableIdentifier.parse("shop.orders")));
                })
            .toList();
    assertThat(prints).doesNotHaveDuplicates();
  }

  private TestPartition ingest(String... blocks) {
    return partition(
        Stream.concat(Stream.of("job: ingest", "upsert:"), Stream.of(blocks))
            .toArray(String[]::new));
  }

  private TestPartition partition(String... blocks) {
    return new TestPartition(directory, timed(blocks));
  }

  private PipelineFile file(String... blocks) {
    return PipelineTexts.read(directory, PipelineTexts.with(timed(blocks)));
  }

  private static String[] timed(String... blocks) {
    return Stream.concat(Stream.of(BY_KAFKA), Stream.of(blocks)).toArray(String[]::new);
  }
}
