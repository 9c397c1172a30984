package io.tidewater.cli.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.cli.run.BareJob;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.cluster.ClusterMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** The changes that docs/runbooks/changes.md says are refused, each with a commit pending. */
class RefusedChangesTest {
  private static final String NO_STATE = "--from-table";
  private static final String ROLLUP =
      "window: {sliding: 2d, every: 1d}, group-by: [id, revision], aggregates: {n: count_distinct(email)}, dedupe-by: id";
  private static final String COLUMNS =
      "{id: string, revision: int, email: string, at: timestamptz}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir static Path shared;
  private static final Map<Kind, Saved> SAVED = new HashMap<>();

  enum Kind {
    UPSERT,
    INGEST,
    ROLLUP,
    HISTORY;

    Upgrading pipeline(Path directory, String topic) {
      TestPipeline pipeline =
          new TestPipeline(BROKER, directory, topic)
              .with("columns", COLUMNS)
              .with("late", "{policy: hold}");
      if (this == INGEST) {
        pipeline.appending().with("ingest", "{dedupe-by: id}");
      } else if (this == HISTORY) {
        pipeline.appending().with("job", "history").with("history", "{key: id, track: revision}");
      } else if (this == ROLLUP) {
        pipeline
            .appending()
            .with("job", "rollup")
            .with("rollup", "{" + RefusedChangesTest.ROLLUP + "}");
      }
      return new Upgrading(pipeline);
    }
  }

  private record Saved(Path directory, String topic, Path savepoint) {}

  record Change(String option, Kind kind, Consumer<TestPipeline> edit, List<String> said) {
    Change(String option, Kind kind, Consumer<TestPipeline> edit, String... said) {
      this(option, kind, edit, List.of(said));
    }

    @Override
    public String toString() {
      return option + " of " + kind;
    }
  }

  static final List<Change> CHANGES =
      List.of(
          change(
              "name",
              Kind.UPSERT,
              "name",
              "other",
              "late.topic, whose default follows name",
              NO_STATE),
          new Change(
              "job",
              Kind.INGEST,
              p -> p.without("ingest").with("job", "upsert").with("upsert", "{key: id}"),
              "job was ingest, and is now upsert",
              NO_STATE),
          new Change(
              "job",
              Kind.ROLLUP,
              p ->
                  p.without("rollup")
                      .with("job", "ingest")
                      .with("table", "{name: shop.orders_events}"),
              "job was rollup, and is now ingest",
              NO_STATE),
          change(
              "columns",
              Kind.UPSERT,
              "columns",
              COLUMNS.replace("int", "string"),
              "column revision is int in the table"),
          change(
              "columns",
              Kind.ROLLUP,
              "columns",
              COLUMNS.replace("int", "long"),
              "column revision is int in the table"),
          change(
              "privacy.tokenize",
              Kind.UPSERT,
              "privacy",
              "{tokenize: id}",
              "tokenised keys",
              "name another table"),
          change(
              "privacy.tokenize",
              Kind.ROLLUP,
              "privacy",
              "{tokenize: email}",
              "privacy.tokenize",
              "new table.name"),
          change(
              "event-time.column",
              Kind.INGEST,
              "event-time",
              "{column: _kafka_timestamp}",
              "ordered by [at]"),
          change(
              "event-time.column",
              Kind.ROLLUP,
              "event-time",
              "{column: _kafka_timestamp}",
              "event-time _kafka_timestamp",
              "new table.name"),
          change(
              "ingest.dedupe-by", Kind.INGEST, "ingest", "{}", "keyed by [id]", "new table.name"),
          change(
              "upsert.key",
              Kind.UPSERT,
              "upsert",
              "{key: email, order-by: revision}",
              "keyed by [id]",
              "new table.name"),
          change(
              "upsert.order-by",
              Kind.UPSERT,
              "upsert",
              "{key: id}",
              "ordered by [revision]",
              "new table.name"),
          ofRollup(
              "rollup.window.tumbling", "sliding: 2d, every: 1d", "tumbling: 2d", "tumbling 2d"),
          ofRollup("rollup.window.sliding", "2d", "3d", "sliding 3d"),
          ofRollup("rollup.window.every", "1d", "12h", "every 12h"),
          ofRollup("rollup.window.session", "sliding: 2d, every: 1d", "session: 1h", "session 1h"),
          ofRollup("rollup.window.zone", "1d", "1d, zone: Europe/Oslo", "in Europe/Oslo"),
          ofRollup("rollup.zone", "dedupe-by", "zone: Europe/Oslo, dedupe-by", "in Europe/Oslo"),
          ofRollup("rollup.group-by", "id, revision", "revision, id", "group-by revision,id"),
          change(
              "rollup.aggregates",
              Kind.ROLLUP,
              "rollup",
              "{" + ROLLUP.replace("n:", "m: count(), n:") + "}",
              "count()",
              NO_STATE),
          change(
              "rollup.aggregates",
              Kind.ROLLUP,
              "rollup",
              "{" + ROLLUP.replace("count_distinct", "count") + "}",
              "n=count_distinct(email) is now n=count(email)",
              "tidewater restate"),
          change(
              "history.key",
              Kind.HISTORY,
              "history",
              "{key: email, track: revision}",
              "keyed by [id,valid_from]",
              "new table.name"),
          change(
              "history.track",
              Kind.HISTORY,
              "history",
              "{key: id, track: email}",
              "track revision",
              "same history.changes-table"),
          change(
              "history.order-by",
              Kind.HISTORY,
              "history",
              "{key: id, track: revision, order-by: revision}",
              "ordered by [at]",
              "new table.name"),
          change(
              "history.changes-table",
              Kind.HISTORY,
              "history",
              "{key: id, track: revision, changes-table: shop.other}",
              "history.changes-table was shop.orders_changes"),
          ofRollup(
              "rollup.allowed-lateness",
              "dedupe-by",
              "allowed-lateness: 1h, dedupe-by",
              "allowed-lateness 1h"),
          ofRollup("rollup.dedupe-by", ", dedupe-by: id", "", "dedupe-by id"),
          change(
              "rollup.events-table",
              Kind.ROLLUP,
              "rollup",
              "{events-table: shop.other, " + ROLLUP + "}",
              "rollup.events-table was shop.orders_events, and is now shop.other",
              NO_STATE),
          change(
              "late.topic",
              Kind.ROLLUP,
              "late",
              "{topic: other}",
              "late.topic",
              "is now other",
              NO_STATE),
          change(
              "table.name",
              Kind.UPSERT,
              "table",
              "{name: shop.other}",
              "table.name was shop.orders, and is now shop.other",
              NO_STATE),
          new Change(
              "catalog",
              Kind.UPSERT,
              RefusedChangesTest::useAnotherCatalog,
              "catalog names another catalog",
              NO_STATE),
          change(
              "flink",
              Kind.UPSERT,
              "flink",
              "{pipeline.max-parallelism: 128}",
              "pipeline.max-parallelism was 720, and is now 128",
              NO_STATE),
          change(
              "flink",
              Kind.ROLLUP,
              "flink",
              "{state.backend.type: hashmap}",
              "state.backend.type was rocksdb, and is now hashmap",
              NO_STATE));

  @BeforeAll
  static void takeSavepoints() throws Exception {
    for (Kind kind : Kind.values()) {
      Path directory = shared.resolve(kind.name());
      String topic = BROKER.newTopic(1, Map.of());
      try (Upgrading upgrading = kind.pipeline(directory, topic)) {
        upgrading.send("id=a revision=1 at=10:00");
        SAVED.put(kind, new Saved(directory, topic, upgrading.savepoint()));
      }
    }
  }

  @ParameterizedTest
  @FieldSource("CHANGES")
  void isRefusedBeforeAnyTableIsMadeOrChanged(Change change) {
    Saved saved = SAVED.get(change.kind);
    try (Upgrading upgrading = change.kind.pipeline(saved.directory, saved.topic)) {
      List<String> before = upgrading.warehouse().metadataLocations();
      change.edit.accept(upgrading.pipeline());

      Outcome outcome = upgrading.run("--from-savepoint", saved.savepoint).exits(1);

      Outcome checked =
          upgrading.command("check", "--connect", "--from-savepoint", saved.savepoint).exits(1);

      assertThat(outcome.err()).contains(change.said);
      assertThat(checked.out()).contains(change.said);
      assertThat(upgrading.warehouse().metadataLocations()).isEqualTo(before);
    }
  }

  @Test
  void checkSaysWhatRunWouldOfTheLastRunsState(@TempDir Path directory) {
    try (Upgrading upgrading = Kind.UPSERT.pipeline(directory, BROKER.newTopic(1, Map.of()))) {
      assertThat(upgrading.command("check", "--connect").exits(0).out()).doesNotContain("state");
      upgrading.send("id=a revision=1 at=10:00");
      upgrading.run().exits(0);
      assertThat(upgrading.command("check", "--connect").exits(0).out()).contains("would restore");

      upgrading.pipeline().with("table", "{name: shop.other}");
      String checked = upgrading.command("check", "--connect").exits(1).out();

      assertThat(checked).contains("table.name was shop.orders", NO_STATE);
      assertThat(upgrading.run().exits(1).err())
          .contains(checked.substring(checked.indexOf("Flink's state")));
    }
  }

  @Test
  void theseAreAllThatTheRunbookSaysAreRefused() throws IOException {
    List<String> documented =
        Files.readAllLines(Path.of("..", "docs", "runbooks", "changes.md")).stream()
            .filter(line -> line.matches("\\| `[^|]+\\| (No state|New table) \\|.*"))
            .flatMap(
                line -> Stream.of(line.split("\\|", -1)[1].replace("`", "").strip().split(", ")))
            .toList();

    assertThat(documented).hasSameElementsAs(CHANGES.stream().map(Change::option).toList());
  }

  @Test
  void theClustersJarRefusesBeforeItMakesATable() {
    Saved saved = SAVED.get(Kind.UPSERT);
    try (Upgrading upgrading = Kind.UPSERT.pipeline(saved.directory, saved.topic)) {
      List<String> before = upgrading.warehouse().metadataLocations();
      TestPipeline pipeline = upgrading.pipeline();
      pipeline
          .with("catalog", Json.text(pipeline.catalogProperties()))
          .with("table", "{name: shop.other}")
          .with("flink", "{rest.bind-address: 127.0.0.1}");
      String[] arguments = {
        "run", pipeline.file().toString(), "--from-savepoint", saved.savepoint.toString()
      };

      assertThatThrownBy(() -> ClusterMain.main(arguments))
          .hasMessageContaining("table.name was shop.orders");

      assertThat(upgrading.warehouse().metadataLocations()).isEqualTo(before);
    }
  }

  /** As when a cluster restores its own last checkpoint, which nothing has looked into before. */
  @ParameterizedTest
  @CsvSource({
    "ROLLUP, live, {state.backend.type: hashmap}, state.backend.type was rocksdb",
    "UPSERT, repair, {}, 'it is of the live job, and this is the repair job'"
  })
  void theJobItselfRefusesBeforeItsTasksStart(Kind kind, String role, String flink, String said)
      throws IOException {
    Saved saved = SAVED.get(kind);
    try (Upgrading upgrading = kind.pipeline(saved.directory, saved.topic)) {
      List<String> before = upgrading.warehouse().metadataLocations();
      upgrading.pipeline().with("flink", flink);

      try (BareJob job = upgrading.bare(role)) {
        assertThatThrownBy(() -> job.restore(saved.savepoint))
            .hasStackTraceContaining("JobInitializationException")
            .hasStackTraceContaining(said);
      }

      assertThat(upgrading.warehouse().metadataLocations()).isEqualTo(before);
    }
  }

  @Test
  void repairDoesNotForgetWaitingEventsOverAnotherTopic(@TempDir Path directory) {
    try (Upgrading upgrading = Kind.ROLLUP.pipeline(directory, BROKER.newTopic(1, Map.of()))) {
      TestPipeline pipeline =
          upgrading.pipeline().with("rollup", "{window: {session: 10m}, aggregates: {n: count()}}");
      upgrading.send("at=10:50", "at=10:55", "at=10:45");
      upgrading.run().exits(0);
      upgrading.command("repair", "--until-caught-up").exits(0);
      assertThat(pipeline.status().at("/repair/backlog").asInt()).isOne();

      pipeline.with("late", "{topic: %s}".formatted(BROKER.newTopic(1, Map.of())));
      assertThat(upgrading.command("repair", "--until-caught-up").exits(1).err())
          .contains("await repair (1)");
    }
  }

  @Test
  void heldEventsAreNotLeftInAnEarlierRepairTopic(@TempDir Path directory) {
    try (Upgrading upgrading = Kind.UPSERT.pipeline(directory, BROKER.newTopic(1, Map.of()))) {
      TestPipeline pipeline = upgrading.pipeline();
      upgrading.send("id=a revision=1 at=10:00", "id=late revision=1 at=09:00");
      upgrading.run().exits(0);
      String renamed = BROKER.newName();

      pipeline.with("name", renamed);
      assertThat(upgrading.run(NO_STATE).exits(1).err())
          .contains("Set late.topic to " + pipeline.name() + ".repair", "--skip-missing");

      pipeline.with("name", pipeline.name());
      upgrading.command("repair", "--until-caught-up").exits(0);
      pipeline.with("name", renamed);
      upgrading.run(NO_STATE).exits(0);
      assertThat(upgrading.rows("id")).containsExactlyInAnyOrder("a", "late");
    }
  }

  @Test
  @Tag("slow")
  void aNewTableIsRebuiltFromTheEventsWithAnotherAllowedLateness(@TempDir Path directory) {
    String rollup =
        "{window: {tumbling: 1h}, aggregates: {n: count()}, events-table: shop.events, allowed-lateness: %s}";
    try (Upgrading upgrading = Kind.ROLLUP.pipeline(directory, BROKER.newTopic(1, Map.of()))) {
      TestPipeline pipeline = upgrading.pipeline().with("rollup", rollup.formatted("0s"));
      upgrading.send("at=09:10", "at=10:10", "at=09:20");
      upgrading.run().exits(0);

      pipeline.with("rollup", rollup.formatted("1h")).with("table", "{name: shop.other}");
      upgrading.send("at=09:30");
      assertThat(upgrading.run().exits(1).err()).contains("table.name was", NO_STATE);
      upgrading.run(NO_STATE, "--drain").exits(0);

      assertThat(upgrading.rows("n")).containsExactlyInAnyOrder("3", "1");
    }
  }

  private static Change change(
      String option, Kind kind, String block, String yaml, String... said) {
    return new Change(option, kind, pipeline -> pipeline.with(block, yaml), said);
  }

  private static Change ofRollup(String option, String from, String to, String said) {
    return change(
        option,
        Kind.ROLLUP,
        "rollup",
        "{" + ROLLUP.replace(from, to) + "}",
        said,
        "new table.name");
  }

  private static void useAnotherCatalog(TestPipeline pipeline) {
    Map<String, String> catalog = new HashMap<>(pipeline.catalogProperties());
    catalog.put("name", "another");
    pipeline.with("catalog", Json.text(catalog));
  }
}
