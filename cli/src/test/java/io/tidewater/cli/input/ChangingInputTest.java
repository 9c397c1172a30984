package io.tidewater.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.decode.ChangeLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ChangingInputTest {
  private static final String AT = "\"at\": \"2026-03-02T10:00:00Z\"";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void columnsAreAddedWidenedAndFollowedWithoutARestart() {
    try (var pipeline = new TestPipeline(BROKER, directory, 2)) {
      pipeline
          .with("columns", "{id: int, revision: long, at: timestamptz}")
          .with("unknown-fields", "add")
          .with("flink", "{pipeline.operator-chaining.enabled: false}")
          .withTable("partition-by: ['bucket(4, id)']");
      try (BackgroundCommand run = pipeline.start("--parallelism", 2)) {
        pipeline.send(0, event(1, 1, ""), event(2, 1, ""), event(3, 1, ""));
        pipeline.awaitRead(run, 3);
        pipeline.table().updateSchema().addColumn("price", Types.DecimalType.of(9, 2)).commit();
        pipeline.send(0, event(1, 2, ", \"note\": \"a\", \"price\": 1.5"));
        pipeline.send(1, event(2, 2, ", \"note\": \"b\""), event(5_000_000_000L, 1, ""));
        pipeline.awaitRead(run, 6);
        pipeline
            .table()
            .updateSchema()
            .renameColumn("note", "remark")
            .renameColumn("revision", "version")
            .commit();
        pipeline.send(1, event(3, 2, ", \"note\": \"c\""), event(1, 1, ""));
        pipeline.awaitRead(run, 8);
        assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
      }
      pipeline.send(0, event(2, 3, ", \"note\": \"d\""));
      pipeline.catchUp("--from-table");

      assertThat(pipeline.table().schema().columns())
          .map(NestedField::name)
          .filteredOn(name -> !name.startsWith("_"))
          .containsExactly("id", "version", "at", "price", "remark");
      assertThat(pipeline.rows())
          .map(
              row ->
                  row.get("id")
                      + " "
                      + row.get("version")
                      + " "
                      + row.get("remark").asText()
                      + " "
                      + row.get("price").asDouble())
          .containsExactlyInAnyOrder(
              "1 2 a 1.5", "2 3 d 0.0", "3 2 c 0.0", "5000000000 1 null 0.0");
    }
  }

  @Test
  void anUnchangedValueIsKeptInAColumnThatAnEarlierRunAdded() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .withSource("format", "debezium-json")
          .with("columns", "{id: int}")
          .with("upsert", "{key: id}")
          .with("event-time", "{}")
          .with("unknown-fields", "add");
      String change =
          "{\"op\": \"%s\", \"source\": {\"lsn\": %s}, \"after\": {\"id\": 1, \"body\": \"%s\"}}";
      pipeline.send(0, change.formatted("c", 1, "long"));
      pipeline.catchUp();
      pipeline.send(0, change.formatted("u", 2, ChangeLog.UNAVAILABLE_VALUE));
      pipeline.catchUp();

      assertThat(pipeline.rows())
          .map(row -> row.get("_source_op").asText() + " " + row.get("body").asText())
          .containsExactly("u long");
    }
  }

  @Test
  void aChangeInFlightDuringASnapshotWinsAcrossARestart() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .withSource("format", "debezium-json")
          .with("columns", "{id: int, n: int}")
          .with("upsert", "{key: id}")
          .without("event-time");
      String change =
          "{'op': '%s', 'source': {'lsn': %s, 'sequence': '[null,%2$s]'}, 'after': {'id': %3$s, 'n': %2$s}}"
              .replace('\'', '"');
      pipeline.send(0, change.formatted("r", 100, 1), change.formatted("r", 100, 2));
      pipeline.catchUp();
      pipeline.send(0, change.formatted("u", 80, 1));
      pipeline.catchUp();
      pipeline.send(0, change.formatted("u", 90, 2));
      pipeline.catchUp();

      assertThat(pipeline.rows())
          .map(row -> row.get("n").asInt())
          .containsExactlyInAnyOrder(80, 90);
    }
  }

  @Test
  void aRollupsEventsGainColumnsAndItsResultsStayRight() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .appending()
          .with("job", "rollup")
          .with("unknown-fields", "add")
          .with("columns", "{id: int, revision: int, at: timestamptz}")
          .with(
              "rollup",
              "{window: {tumbling: 1h}, aggregates: {total: sum(revision)}, dedupe-by: id}");
      pipeline.send(
          0,
          event(1, 1, ""),
          event(2, 2, ", \"note\": \"a\""),
          event(2, 2, ", \"note\": \"a\""),
          event(3, 5_000_000_000L, ""));
      pipeline.catchUp("--drain");

      assertThat(pipeline.rows())
          .singleElement()
          .satisfies(row -> assertThat(row.get("total").asInt()).isEqualTo(3));
      assertThat(pipeline.count("dead")).isEqualTo(1);
      assertThat(
              pipeline
                  .catalog()
                  .loadTable(TableIdentifier.parse("shop.orders_events"))
                  .schema()
                  .findField("note"))
          .isNotNull();
    }
  }

  @Test
  void oneBadRecordAmongManyIsReplayedOnceAfterTheFileIsMended() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .appending()
          .with("columns", "{id: int, revision: int, at: timestamptz}")
          .with("checkpoint-interval", "1m");
      pipeline.send(
          0,
          IntStream.range(0, 200_000)
              .mapToObj(id -> event(id, id == 77_777 ? 1L << 40 : 1, ""))
              .toArray(String[]::new));
      pipeline.catchUp();
      assertThat(rowCount(pipeline)).isEqualTo(199_999);
      assertThat(pipeline.deadLetters())
          .singleElement()
          .satisfies(letter -> assertThat(letter.get("offset").asInt()).isEqualTo(77_777));

      pipeline.with("columns", "{id: int, revision: long, at: timestamptz}");
      pipeline.command("replay", "--until-caught-up").exits(0);
      pipeline.command("replay", "--until-caught-up").exits(0);
      assertThat(rowCount(pipeline)).isEqualTo(200_000);
    }
  }

  @Test
  void aFloodOfDeadLettersStopsTheJobButFewerThanTenThousandRecordsDoNot() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      String[] bad = Collections.nCopies(9_999, "{}").toArray(String[]::new);
      pipeline.send(0, bad);
      pipeline.catchUp();

      pipeline.send(
          0,
          IntStream.range(0, 12_000)
              .mapToObj(id -> id % 5 < 3 ? "{}" : event(id, 1, ""))
              .toArray(String[]::new));
      assertThat(pipeline.tryToCatchUp().exits(1).err())
          .contains("6,000 of the last 10,000", "dead-letters.max-share", "id: ")
          .doesNotContain("Restarting");

      pipeline.with("dead-letters", "{max-share: 0.6}").catchUp();
      assertThat(pipeline.count("accepted")).isEqualTo(4_800);
      assertThat(pipeline.count("dead")).isEqualTo(17_199);
    }
  }

  @Test
  void theFloodIsCountedOverAllReaders() {
    try (var pipeline = new TestPipeline(BROKER, directory, 2)) {
      for (int partition = 0; partition < 2; partition++) {
        pipeline.send(partition, Collections.nCopies(5_000, "{}").toArray(String[]::new));
      }
      assertThat(pipeline.tryToCatchUp("--parallelism", 2).exits(1).err())
          .contains("10,000 of the last 10,000");
    }
  }

  @Test
  void privateValuesReachNoFileOfTheHomeAndNoReason() throws IOException {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .with("privacy", "{tokenize: [id], drop: [card.number]}")
          .withTable("properties: {write.parquet.compression-codec: uncompressed}");
      String good =
          "{\"id\": \"CANARY-1\", \"revision\": 1, "
              + AT
              + ", \"card\": {\"number\": \"CANARY-2\", \"kind\": \"visible\"}}";
      pipeline.send(0, good, good.replace("\"CANARY-2\"", "CANARY"));
      Object[] run = pipeline.arguments("run", "--until-caught-up");
      assertThat(pipeline.cli().run(run).exits(2).err()).contains("TIDEWATER_SECRET");
      withSecret(pipeline, "the first of two secrets").run(run).exits(0);

      assertThat(pipeline.rows())
          .singleElement()
          .satisfies(row -> assertThat(row.get("id").asText()).matches("[0-9a-f]{64}"));
      assertThat(pipeline.deadLetters())
          .singleElement()
          .satisfies(letter -> assertThat(letter.get("reason").asText()).doesNotContain("CANARY"));
      StringBuilder everything = new StringBuilder();
      try (Stream<Path> files = Files.walk(pipeline.cli().home())) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          everything.append(new String(Files.readAllBytes(file), UTF_8));
        }
      }
      assertThat(
              Stream.of("visible", "CANARY", "two secrets")
                  .filter(text -> everything.indexOf(text) >= 0))
          .containsExactly("visible");
      assertThat(withSecret(pipeline, "the second of two secrets").run(run).exits(1).err())
          .contains("another TIDEWATER_SECRET");
    }
  }

  private static Cli withSecret(TestPipeline pipeline, String secret) {
    return new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", secret));
  }

  private static int rowCount(TestPipeline pipeline) {
    return pipeline.command("scan").exits(0).lines().size();
  }

  private static String event(long id, long revision, String more) {
    return "{\"id\": " + id + ", \"revision\": " + revision + ", " + AT + more + "}";
  }
}
