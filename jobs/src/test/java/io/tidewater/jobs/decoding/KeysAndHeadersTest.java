package io.tidewater.jobs.decoding;

import static io.tidewater.jobs.decoding.TestPartition.change;
import static io.tidewater.jobs.decoding.TestPartition.record;
import static io.tidewater.jobs.decoding.TestPartition.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.sidetopics.PrivateScreen;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.sidetopics.SubjectColumn;
import io.tidewater.jobs.sidetopics.SubjectFinder;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns that are read from Kafka keys and headers, and what side topics keep of those. */
class KeysAndHeadersTest {
  private static final String DEBEZIUM = "source: {topics: [orders], format: debezium-json}";

  @TempDir Path directory;

  @Test
  void textIsReadByTheColumnsRules() {
    TestPartition clicks =
        partition(
            "columns: {who: {type: long, from-key: true}, raw: {type: binary, from-header: raw}, day: {type: date, from-header: a.day, format: dd/MM/yyyy, required: true}}");

    assertThat(clicks.send("7", "{'who':8}", "a.day=x", "raw=A", "a.day=02/01/1970"))
        .isEqualTo("+I who=7 raw=[65] day=1 _extra={'who':8}");
    assertThat(clicks.send(null, "{}", "a.day=02/01/1970")).isEqualTo("+I day=1");
    assertThat(clicks.send("7", "{'day':1}"))
        .contains("Dead", "day (from the header a.day): it is missing");
    assertThat(clicks.send("x", "{}", "a.day=02/01/1970"))
        .contains("Dead", "who (from the Kafka key): expected a long");
  }

  @Test
  void aPathReadsAKeyWithFields() {
    assertThat(
            partition(
                    "columns: {city: {type: string, from-key: at.city}, n: {type: int, from-key: n}}")
                .send("{'at':{'city':'Oslo'},'x':1}", "{}"))
        .isEqualTo("+I city=Oslo");
    String key = "{'schema':{%s},'payload':{'id':5}}".formatted(struct("id:int32"));
    assertThat(
            partition(DEBEZIUM, "columns: {k: {type: long, from-key: id}, n: int}")
                .send(key, change("c", "t", 1, "{}")))
        .isEqualTo("+I k=5");
  }

  @Test
  void aWholeJsonKeyIsItsText() {
    String columns =
        "columns: {id: {type: long, from-key: id}, whole: {type: string, from-key: true}, n: int}";
    String wrapped = "{'schema':{%s},'payload':{'id':5}}".formatted(struct("id:int32"));
    assertThat(partition(columns).send("{'id':5}", "{}")).isEqualTo("+I id=5 whole={'id':5}");
    assertThat(partition(DEBEZIUM, columns).send(wrapped, change("c", "t", 1, "{}")))
        .isEqualTo("+I id=5 whole={'id':5}");
    assertThatThrownBy(() -> partition(columns, "privacy: {drop: [email]}"))
        .hasMessageContaining("'email', which the column 'whole' would read in clear");
  }

  @Test
  void aFilterCanReadAHeaderThatIsNotStored() {
    TestPartition clicks =
        partition(
            "columns: {n: int, test: {type: boolean, from-header: test, store: false}}",
            "where: NOT test");

    assertThat(clicks.send(null, "{'n':1}", "test=true")).isEqualTo("filtered");
    assertThat(clicks.send(null, "{'n':1}", "test=false")).isEqualTo("+I n=1");
  }

  @Test
  void aDeleteReadsOnlyItsKeyAndVersion() {
    TestPartition orders =
        partition(
            "job: upsert",
            "columns: {id: {type: string, from-header: id}, v: {type: int, from-header: v}, n: {type: int, from-key: true}}",
            "upsert: {key: id, order-by: v, delete-when: {field: op, equals: d}}");

    assertThat(orders.send("bad", "{'op':'d'}", "id=a", "v=2")).startsWith("-D id=a v=2");
    assertThat(orders.send("bad", null, "id=a", "v=3")).isEqualTo("-D id=a v=3");
    assertThat(orders.send("not the id", null, "v=3")).contains("Dead", "is a key column");
  }

  @Test
  void aTokenisedKeyReachesNoColumnOrReasonInClear() {
    TestPartition users =
        partition(
            "columns: {email: {type: string, from-key: true}, n: {type: int, from-header: n}, note: {type: string, from-header: note}}",
            "privacy: {tokenize: email}");

    assertThat(users.send("ann@x", "{'email':'ann@x'}")).matches("\\+I email=\\p{XDigit}{64}");
    assertThat(users.send("ann@x", "{}", "n=ann@x")).startsWith("Dead").doesNotContain("ann@x");
    assertThat(users.send("ann@x", "{}", "note={'email':'ann@x'}")).startsWith("Dead");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a: {type: string, from-key: ssn}                                      | drop: ssn   | in clear
          a: {type: string, from-header: SSN}                                   | drop: ssn   | in clear
          a: {type: string, from-key: true}, b: {type: int, from-key: b}        | drop: ssn   | in clear
          a: {type: string, from-key: true}, b: {type: string, from-key: true}  | tokenize: a | in clear
          a: {type: string, from-header: ssn}, ssn: string                      | tokenize: a | in clear
          a: {type: string, from: b, from-key: true}                            |             | keep one of
          a: {type: list<int>, from-header: a}                                  |             | not nested
          """)
  void mistakesAndLeaksAreRefused(String columns, @Nullable String privacy, String words) {
    assertThatThrownBy(
            () ->
                partition(
                    "columns: {" + columns + "}",
                    "privacy: {" + Objects.toString(privacy, "") + "}"))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContaining(words);
  }

  @Test
  void strippingKeepsOnlyHeadersThatAreNeededOrHarmless() throws IOException {
    RecordEncodings parts =
        encodings("columns: {t: {type: string, from-header: t}}", "privacy: {drop: ssn}");
    Stored stored =
        stored(
            record(
                0,
                null,
                "{'ssn':'123'}",
                "t=1",
                "x-ssn=456",
                "copy=is 123",
                "json={'ssn':7}",
                "__debezium.oldkey=9",
                "app=shop"));

    Stored stripped =
        new PrivateScreen(parts, Seal.NONE, SideTopicKind.DEAD_LETTERS).open().screen(stored);

    assertThat(headers(stripped)).containsExactly("t=1", "__debezium.oldkey", "app=shop");
  }

  @Test
  void anErasureFindsItsSubjectInKeysAndHeaders() throws UnavailableException {
    assertThat(
            erased("from-header: who", record(0, null, "{}", "who=ann", "a=b"))
                .map(Stored::omitted))
        .contains(Omitted.ERASED);
    assertThat(
            erased("from-header: who", record(0, null, "{}", "who=ann"))
                .map(KeysAndHeadersTest::headers))
        .contains(List.of());
    assertThat(erased("from-key: true", record(0, "ann", "{}")).map(Stored::omitted))
        .contains(Omitted.ERASED);
    assertThat(erased("from-key: u.id", record(0, "{'u':{'id':'ann'}}", "{}")).map(Stored::omitted))
        .contains(Omitted.ERASED);
    assertThat(erased("from-key: u.id", record(0, "{'u':{'id':'ann'", "{}")).map(Stored::omitted))
        .contains(Omitted.ERASED);
    assertThat(erased("from-key: true", record(0, "bob", "{}", "a=b"))).isEmpty();
    assertThat(
            erased("from: who", record(0, null, "{'who':'bob'}", "by=user ann", "a=b"))
                .map(KeysAndHeadersTest::headers))
        .contains(List.of("by", "a=b"));
  }

  private Optional<Stored> erased(String from, KafkaRecord record) throws UnavailableException {
    RecordEncodings parts = encodings("columns: {who: {type: string, " + from + "}}");
    var column =
        new SubjectColumn(
            parts.shape(),
            new ScalarColumn(1, "who", "who", ColumnType.Simple.STRING),
            value -> value.toString().equals("ann"));
    return new SubjectFinder(parts, SideTopicKind.REPAIR)
        .without(List.of(column), List.of(), stored(record));
  }

  private static Stored stored(KafkaRecord record) {
    return new Stored(new SideRecord(record, "why"), Omitted.NOTHING);
  }

  private static List<String> headers(Stored stored) {
    return stored.record().source().headers().stream()
        .map(
            header ->
                header.key()
                    + (header.value() == null ? "" : "=" + new String(header.value(), UTF_8)))
        .toList();
  }

  private RecordEncodings encodings(String... blocks) {
    Pipeline pipeline =
        PipelineTexts.read(directory, PipelineTexts.with(ofIngest(blocks))).pipeline();
    return RecordEncodings.of(pipeline, PipelineFormats.values(pipeline));
  }

  private TestPartition partition(String... blocks) {
    return new TestPartition(directory, ofIngest(blocks));
  }

  private static String[] ofIngest(String... blocks) {
    return Stream.concat(
            Stream.of("job: ingest", "upsert:", "event-time: {column: _kafka_timestamp}"),
            Stream.of(blocks))
        .toArray(String[]::new);
  }
}
