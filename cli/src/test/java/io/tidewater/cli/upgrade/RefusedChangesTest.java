package io.tidewater.cli.upgrade;

import static io.tidewater.cli.upgrade.RefusedChanges.CHANGES;
import static io.tidewater.cli.upgrade.RefusedChanges.NO_STATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.cli.run.BareJob;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.cli.upgrade.RefusedChanges.Change;
import io.tidewater.cli.upgrade.RefusedChanges.Kind;
import io.tidewater.jobs.cluster.ClusterMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
@Tag("slow")
class RefusedChangesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir static Path shared;
  private static final Map<Kind, Saved> SAVED = new HashMap<>();

  private record Saved(Path directory, String topic, Path savepoint) {}

  @BeforeAll
  static void takeSavepoints() throws Exception {
    for (Kind kind : Kind.values()) {
      Path directory = shared.resolve(kind.name());
      String topic = BROKER.newTopic(1, Map.of());
      try (Upgrading upgrading = kind.pipeline(BROKER, directory, topic)) {
        upgrading.send("id=a revision=1 at=10:00");
        SAVED.put(kind, new Saved(directory, topic, upgrading.savepoint()));
      }
    }
  }

  @ParameterizedTest
  @FieldSource("io.tidewater.cli.upgrade.RefusedChanges#CHANGES")
  void isRefusedBeforeAnyTableIsMadeOrChanged(Change change) {
    Saved saved = SAVED.get(change.kind());
    try (Upgrading upgrading = change.kind().pipeline(BROKER, saved.directory, saved.topic)) {
      List<String> before = upgrading.warehouse().metadataLocations();
      change.edit().accept(upgrading.pipeline());

      Outcome outcome = upgrading.run("--from-savepoint", saved.savepoint).exits(1);

      Outcome checked =
          upgrading.command("check", "--connect", "--from-savepoint", saved.savepoint).exits(1);

      assertThat(outcome.err()).contains(change.said());
      assertThat(checked.out()).contains(change.said());
      assertThat(upgrading.warehouse().metadataLocations()).isEqualTo(before);
    }
  }

  @Test
  void checkSaysWhatRunWouldOfTheLastRunsState(@TempDir Path directory) {
    try (Upgrading upgrading =
        Kind.UPSERT.pipeline(BROKER, directory, BROKER.newTopic(1, Map.of()))) {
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
    try (Upgrading upgrading = Kind.UPSERT.pipeline(BROKER, saved.directory, saved.topic)) {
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
    "UPSERT, repair, {}, 'it belongs to the live job, and this is the repair job'"
  })
  void theJobItselfRefusesBeforeItsTasksStart(Kind kind, String role, String flink, String said)
      throws IOException {
    Saved saved = SAVED.get(kind);
    try (Upgrading upgrading = kind.pipeline(BROKER, saved.directory, saved.topic)) {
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
    try (Upgrading upgrading =
        Kind.ROLLUP.pipeline(BROKER, directory, BROKER.newTopic(1, Map.of()))) {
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
    try (Upgrading upgrading =
        Kind.UPSERT.pipeline(BROKER, directory, BROKER.newTopic(1, Map.of()))) {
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
  void aNewTableIsRebuiltFromTheEventsWithAnotherAllowedLateness(@TempDir Path directory) {
    String rollup =
        "{window: {tumbling: 1h}, aggregates: {n: count()}, events-table: shop.events, allowed-lateness: %s}";
    try (Upgrading upgrading =
        Kind.ROLLUP.pipeline(BROKER, directory, BROKER.newTopic(1, Map.of()))) {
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
}
