package io.tidewater.cli.many;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.jobs.many.TableStop;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that work on one table of many, or on all of them. */
@Tag("slow")
class ManyTablesCommandsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String TEN = "2026-03-02T10:00:00Z";
  private static final String FILE =
      """
      job: ingest
      source: {topic-pattern: 'NAME\\.in\\.(.+)', brokers: BROKERS}
      event-time: {column: at, out-of-orderness: 0s}
      late: {policy: hold}
      columns: {id: string, n: long, at: timestamptz}
      table: {name: 'by_topic.{1}'}
      tables:
        - {topics: [NAME.in.mixed], table: {name: 'by_type.{field:type}'}}
        - {topics: [NAME.in.mixed], table: {name: web.all}}
        - topics: [NAME.in.plain]
          table: {name: by_topic.plain}
        - job: rollup
          topics: [NAME.in.plain]
          rollup: {window: {tumbling: 1h}, aggregates: {total: sum(n)}}
          table: {name: web.hourly}
      """;

  private ManyTables many;
  private Path directory;

  @BeforeEach
  void open(@TempDir Path temporary) {
    directory = temporary;
    many = new ManyTables(BROKER, directory);
    many.write(FILE + "catalog: " + Json.text(Home.open(many.cli().home()).catalog()));
    many.createTopic("NAME.in.mixed", 1);
    many.createTopic("NAME.in.plain", 1);
  }

  @AfterEach
  void close() {
    many.close();
  }

  @Test
  void eachCommandServesOneTableOrAll() throws IOException {
    many.send(
        "NAME.in.mixed",
        0,
        event("view", "a", "10:30"),
        event("../x", "b", "10:31"),
        event("view", "late", "10:01"));
    many.send("NAME.in.mixed", 0, "{'type':'view','n':'x'}");
    many.send("NAME.in.plain", 0, event("x", "c", "09:30"), event("x", "d", "10:30"));
    nothingIsRightBeforeTheFirstRun();
    many.tryToCatchUp().exits(0);

    assertThat(many.command("scan").exits(2).err())
        .contains("--table NAME", "by_topic.plain, by_type.view, web.all, web.hourly.");
    assertThat(many.command("scan", "--table", "web.hourly").exits(0).lines()).hasSize(1);
    assertThat(many.command("scan", "--table", "web.hourly_events").exits(0).lines()).hasSize(2);
    assertThat(many.command("runs", "--table", "web.hourly_events").exits(2).err())
        .contains("holds the events");
    assertThat(
            many.command(
                    "restate",
                    "--table",
                    "web.hourly",
                    "--from",
                    "2026-03-02T09:00:00Z",
                    "--to",
                    TEN)
                .exits(0)
                .out())
        .isNotEmpty();
    assertThat(many.command("check", "--connect").exits(0).out())
        .contains("Table by_type.view fits", "Table web.hourly fits");
    assertThat(
            many.command("changes", "--table", "web.all", "--from-snapshot", "main").exits(0).out())
        .isEmpty();
    assertThat(many.command("publish", "--table", "web.all", "--force").exits(0).out())
        .contains("No data is staged");
    assertThat(many.command("replay", "--until-caught-up", "--table", "web.all").exits(0).err())
        .contains("into table web.all", "1 dead");
    peekNamesTheTables();
    repairServesOnlyItsTable();
    aTopicWithoutItsTableIsNeverRight();
  }

  private void nothingIsRightBeforeTheFirstRun() {
    assertThat(many.command("check", "--connect").exits(0).out())
        .contains("For table web.all, a run would:", "a table for each new text of the field type");
    assertThat(many.command("scan", "--table", "web.all").exits(1).err())
        .contains("does not exist yet");
    assertThat(many.command("repair", "--table", "web.all").exits(1).err())
        .contains("does not exist yet");
    assertThat(many.command("audit").exits(1).out())
        .contains("failed the audit, 4 of 4")
        .doesNotContain("agree");
    assertThat(waitOnce("--table", "by_type.view").exits(1).err()).contains("does not exist yet");
    assertThat(waitOnce("--table", "web.al").exits(2).err()).contains("Did you mean web.all?");
  }

  private void peekNamesTheTables() {
    assertThat(many.command("peek", "dead").exits(0).lines())
        .map(Json::parse)
        .map(line -> line.path("table").asText() + " " + line.path("offset"))
        .containsExactlyInAnyOrder("null 1", "by_type.view 3", "web.all 3");
    assertThat(many.command("peek", "late", "--table", "web.all").exits(0).lines())
        .singleElement()
        .asString()
        .contains("web.all", "late");
  }

  private void repairServesOnlyItsTable() {
    assertThat(many.command("audit").exits(0).out()).endsWith("All 4 tables agree with Kafka.\n");
    many.command("repair", "--until-caught-up", "--table", "web.all").exits(0);

    assertThat(many.cells("web.all", "id")).containsExactly("a", "b", "late");
    assertThat(many.cells("by_type.view", "id")).containsExactly("a");
    assertThat(waitOnce("--table", "web.all").exits(0).out())
        .startsWith("Table web.all is complete");
    assertThat(
            verdicts(
                many.command("wait", "--until", "2026-03-02T10:05:00Z", "--timeout", "0s", "--json")
                    .exits(1),
                "complete"))
        .containsExactly(
            "by_topic.plain true", "by_type.view false", "web.all true", "web.hourly true");
    assertThat(waitOnce().exits(0).lines()).hasSize(4);
  }

  private void aTopicWithoutItsTableIsNeverRight() throws IOException {
    many.createTopic("NAME.in.new", 1);

    assertThat(waitOnce().exits(1).out()).contains("Table by_topic.new is not complete");
    assertThat(verdicts(many.command("audit", "--json").exits(1), "clean"))
        .containsExactly(
            "by_topic.new false",
            "by_topic.plain true",
            "by_type.view true",
            "web.all true",
            "web.hourly true");
    Path old =
        Files.writeString(
            directory.resolve("old.jsonl"), event("x", "old", "08:00").replace('\'', '"'));
    many.command("backfill", "--table", "by_topic.new", "--source-file", old).exits(0);
    assertThat(many.cells("by_topic.new", "id")).containsExactly("old");
  }

  @ParameterizedTest
  @ValueSource(strings = {"by_topic.plain", "web.hourly"})
  void aTableRolledBackUnderItsJobStopsAloneUntilTheNextStart(String table) {
    many.send("NAME.in.mixed", 0, event("view", "a", "10:30"));
    try (BackgroundCommand run = many.start("run", "--no-maintain")) {
      many.send("NAME.in.plain", 0, event("x", "b", "10:30"));
      run.awaitThat("it has one record", () -> many.count(table, "read") == 1);
      long first = many.table(table).currentSnapshot().snapshotId();
      many.send("NAME.in.plain", 0, event("x", "c", "11:30"));
      run.awaitThat("it has two", () -> many.count(table, "read") == 2);

      // Another home knows nothing of the job, as if that ran on a cluster.
      Outcome rollback =
          new Cli(directory.resolve("elsewhere"))
              .run(many.arguments("rollback", "--table", table, "--to-snapshot", first));
      assertThat(rollback.exits(0).out())
          .contains("other tables are unchanged")
          .doesNotContain("--from-table");
      many.send("NAME.in.plain", 0, event("x", "d", "12:30"));
      run.awaitThat(
          "it has stopped", () -> TableStop.in(many.table(table), ProgressKeys.LIVE).isPresent());
      many.send("NAME.in.mixed", 0, event("view", "e", "10:40"));
      run.awaitThat(
          "the others go on",
          () -> many.count("web.all", "read") == 2 && many.count("by_type.view", "read") == 2);
      run.stop();
    }

    assertThat(many.count(table, "read")).isEqualTo(1);
    assertThat(waitOnce("--table", table).exits(1).err()).contains("stopped writing it");
    assertThat(many.command("audit", "--table", table).exits(1).out())
        .contains("is stopped")
        .doesNotContain("agrees");
    try (BackgroundCommand wait = many.start("wait", "--until", TEN)) {
      wait.awaitNote("Waiting: 1 of 4 tables, such as " + table);
      many.tryToCatchUp().exits(0);
      assertThat(wait.outcome().exits(0).lines()).hasSize(4);
    }
    assertThat(many.count(table, "read")).isEqualTo(3);
    many.command("audit").exits(0);
  }

  private Outcome waitOnce(Object... options) {
    return many.command(
        "wait",
        Stream.concat(Stream.of("--until", TEN, "--timeout", "0s"), Stream.of(options)).toArray());
  }

  private static List<String> verdicts(Outcome outcome, String field) {
    List<String> verdicts = new ArrayList<>();
    Json.parse(outcome.out())
        .path("tables")
        .forEach(table -> verdicts.add(table.path("table").asText() + " " + table.path(field)));
    return verdicts;
  }

  private static String event(String type, String id, String time) {
    return "{'type':'%s','id':'%s','n':1,'at':'2026-03-02T%s:00Z'}".formatted(type, id, time);
  }
}
