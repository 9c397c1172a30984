package io.tidewater.cli.history;

import static io.tidewater.cli.history.Customers.DELETE;
import static io.tidewater.cli.history.Customers.INTERVALS;
import static io.tidewater.cli.history.Customers.at;
import static io.tidewater.cli.history.Customers.change;
import static io.tidewater.cli.history.Customers.interval;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.erase.Erasing;
import io.tidewater.cli.erase.Remains;
import io.tidewater.cli.rollup.CrashingCatalog;
import io.tidewater.cli.rollup.CrashingCatalog.Moment;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class HistoryTest {
  private static final long SEED = Long.getLong("seed", 1);

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline = Customers.historyIn(new TestPipeline(BROKER, directory, 2));
  }

  @Test
  void anyOrderThroughCrashesRepairAndABackfillGivesTheBatchHistory() throws IOException {
    System.out.println("-Dseed=" + SEED);
    Random random = new Random(SEED);
    Map<String, List<String>> tiers = new TreeMap<>();
    List<String> changes = new ArrayList<>();
    for (String id : List.of("a", "b/c", "", "d", "e")) {
      tiers.put(
          id, random.ints(30, 0, 5).mapToObj(List.of("A", "A", "B", "B", DELETE)::get).toList());
      for (int minute = 0; minute < 30; minute++) {
        changes.addAll(
            Collections.nCopies(
                1 + random.nextInt(2), change(id, minute, tiers.get(id).get(minute))));
      }
    }
    Collections.shuffle(changes, random);
    var switches =
        CrashingCatalog.install(
            pipeline.with("late", "{policy: hold}").withTable("partition-by: [is_current]"));
    int sixth = changes.size() / 6;

    send(changes.subList(0, sixth));
    switches.arm("orders", Moment.BEFORE_COMMIT, false);
    pipeline.tryToCatchUp("--parallelism", 2).exits(1);
    assertThat(switches.reset("orders", Moment.BEFORE_COMMIT)).isTrue();
    send(changes.subList(sixth, 2 * sixth));
    pipeline.catchUp("--from-table");
    pipeline.command("audit").exits(0);
    try (BackgroundCommand live = pipeline.withUpkeep().start("--parallelism", 2);
        BackgroundCommand repair = pipeline.cli().start(pipeline.arguments("repair"))) {
      send(changes.subList(2 * sixth, 5 * sixth));
      pipeline
          .command(
              "backfill",
              "--source-file",
              Files.write(
                  directory.resolve("old.jsonl"), changes.subList(5 * sixth, changes.size())))
          .exits(0);
      pipeline.awaitRead(live, 5L * sixth);
      repair.awaitThat("no backlog", () -> pipeline.status().at("/repair/backlog").asInt() == 0);
      live.stop().exits(0);
      repair.stop().exits(0);
    }
    assertThat(pipeline.count("held")).isPositive();
    for (Snapshot snapshot : pipeline.table().snapshots()) {
      assertThat(pipeline.cells("id", "--as-of", snapshot.snapshotId(), "--where", "is_current"))
          .doesNotHaveDuplicates();
    }
    pipeline.command("maintain", "--once").exits(0);

    List<String> expected = Customers.batch(tiers);
    assertThat(pipeline.cells(INTERVALS)).isEqualTo(expected);
    assertThat(pipeline.command("audit").exits(0).lines().get(0))
        .endsWith(": " + expected.size() + " correct");
  }

  @Test
  void aChangeThatAlteredNothingIsRememberedAcrossARollbackAndIntoANewTable() {
    pipeline.with("history", "{key: id, track: tier, changes-table: shop.changes}");
    pipeline.send(
        0, change("a", 0, "A", "email", "first"), change("a", 20, "A", "email", "second"));
    pipeline.catchUp();
    long before = pipeline.table().currentSnapshot().snapshotId();
    pipeline.send(0, change("a", 10, "B", "email", "second"));
    pipeline.catchUp();
    List<String> split =
        List.of(
            interval("a", "A", 0, 10) + " first",
            interval("a", "A", 20, null) + " second",
            interval("a", "B", 10, 20) + " second");
    assertThat(pipeline.cells(INTERVALS + " email")).isEqualTo(split);

    pipeline.command("rollback", "--to-snapshot", before).exits(0);
    assertThat(pipeline.cells(INTERVALS)).containsExactly(interval("a", "A", 0, null));
    pipeline.catchUp();
    assertThat(pipeline.cells(INTERVALS + " email")).isEqualTo(split);

    pipeline
        .with("history", "{key: id, track: email, changes-table: shop.changes}")
        .with("table", "{name: shop.by_email}");
    pipeline.catchUp("--from-table");
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(interval("a", "A", 0, 10), interval("a", "B", 10, null));
  }

  @Test
  void newFieldsBecomeColumnsAndAreTrackedByDefault() {
    pipeline.with("history", "{key: id}").with("unknown-fields", "add");
    pipeline.send(0, change("a", 0, "A"), change("a", 1, "A"));
    pipeline.catchUp();
    pipeline.table().updateSchema().renameColumn("tier", "level").commit();
    pipeline.send(
        0,
        change("a", 2, "A", "home", Map.of("city", "Oslo")),
        change("a", 3, "A", "home", Map.of("city", "Oslo")),
        change("a", 4, "A", "home", Map.of("city", "Oslo", "zip", 1)),
        change("a", 5, "A", "valid_to", "never"));
    pipeline.catchUp();

    assertThat(pipeline.cells(INTERVALS.replace("tier", "level")))
        .containsExactly(
            interval("a", "A", 0, 2), interval("a", "A", 2, 4), interval("a", "A", 4, null));
    assertThat(pipeline.cells("valid_from", "--where", "home.zip = 1"))
        .containsExactly(at(4).toString());
    assertThat(pipeline.deadLetters()).singleElement().asString().contains("valid_to");
    pipeline.command("audit").exits(0);
  }

  @Test
  void debeziumsTiesDeletesAndSnapshotsFollowTheLog() {
    pipeline
        .withSource("format", "debezium-json")
        .without("event-time")
        .with("columns", "{id: string, tier: string}")
        .with("history", "{key: id}");
    pipeline.send(
        0,
        envelope("r", "a", "A", 1, 10),
        // Read after its update was made, but from before it.
        envelope("r", "b", "old", 5, 10),
        envelope("u", "a", "C", 2, 100),
        envelope("u", "a", "B", 2, 99),
        envelope("d", "a", null, 3, 101),
        envelope("u", "b", "new", 4, 102));
    pipeline.catchUp();
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(
            interval("a", "A", 1, 2), interval("a", "C", 2, 3), interval("b", "new", 4, null));

    pipeline.send(0, envelope("r", "b", "old", 5, 10), envelope("u", "a", "B", 2, 99));
    pipeline.catchUp();
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(
            interval("a", "A", 1, 2), interval("a", "C", 2, 3), interval("b", "new", 4, null));

    // A later snapshot at a lower position is of a database that was restored.
    pipeline.send(0, envelope("r", "b", "old", 6, 10));
    pipeline.catchUp();
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(
            interval("a", "A", 1, 2),
            interval("a", "C", 2, 3),
            interval("b", "new", 4, 6),
            interval("b", "old", 6, null));
    pipeline.command("audit").exits(0);
  }

  @Test
  void aStaleSnapshotRowStaysOutWhenAChangeArrivesJustBeforeIt() {
    pipeline
        .withSource("format", "debezium-json")
        .without("event-time")
        .with("columns", "{id: string, tier: string}")
        .with("history", "{key: id}");
    pipeline.send(0, envelope("r", "a", "stale", 7, 10), envelope("u", "a", "A", 4, 102));
    pipeline.catchUp();
    pipeline.send(0, envelope("u", "a", "B", 5, 9));
    pipeline.catchUp();

    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(interval("a", "A", 4, 5), interval("a", "B", 5, null));
    pipeline.command("audit").exits(0);
  }

  @Test
  void theColumnsMayComeFromTheInputsSchema() {
    pipeline
        .withSource("format", "debezium-json")
        .without("event-time")
        .without("columns")
        .with("history", "{key: id}");
    String schema =
        """
        {"type": "struct", "fields": [
          {"field": "op", "type": "string"},
          {"field": "after", "type": "struct", "optional": true, "fields": [
            {"field": "id", "type": "string"}, {"field": "tier", "type": "string"}]},
          {"field": "source", "type": "struct", "fields": [
            {"field": "connector", "type": "string"}, {"field": "file", "type": "string"},
            {"field": "pos", "type": "int64"}, {"field": "row", "type": "int32"},
            {"field": "ts_ms", "type": "int64"}]}]}
        """;
    for (int minute = 1; minute <= 2; minute++) {
      pipeline.send(
          0,
          "{\"schema\":%s,\"payload\":%s}"
              .formatted(schema, envelope("u", "a", "T" + minute, minute, minute)));
      pipeline.catchUp();
    }
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(interval("a", "T1", 1, 2), interval("a", "T2", 2, null));
    pipeline.command("audit").exits(0);
  }

  @Test
  void aRowThatIsInsertedAgainWithItsOwnEarlierTimeIsCurrent() {
    pipeline.withSource("format", "debezium-json").with("history", "{key: id, track: tier}");
    String again =
        envelope("c", "a", "B", 5, 3).replace("\"tier\"", "\"at\":\"" + at(4) + "\",\"tier\"");
    pipeline.send(
        0,
        envelope("c", "a", "A", 1, 1).replace("\"tier\"", "\"at\":\"" + at(1) + "\",\"tier\""),
        again);
    pipeline.catchUp();
    pipeline.send(0, envelope("d", "a", null, 5, 2));
    pipeline.catchUp();
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(interval("a", "A", 1, 4), interval("a", "B", 4, null));

    pipeline.send(0, envelope("d", "a", null, 6, 4));
    pipeline.catchUp();
    assertThat(pipeline.cells(INTERVALS))
        .containsExactly(interval("a", "A", 1, 4), interval("a", "B", 4, 6));
    pipeline.command("audit").exits(0);
  }

  @Test
  void anErasedChangeLeavesNoTraceAndEndsTheIntervalBeforeIt() throws IOException {
    pipeline.send(
        0,
        change("a", 0, "A", "email", "kept"),
        change("a", 1, "B", "email", "secret@example.org"),
        change("a", 2, DELETE, "email", "secret@example.org"),
        change("b", 0, "A", "email", "secret@example.org"));
    Erasing erasing = new Erasing(pipeline);
    erasing.catchUp("run");
    Cli withSecret = new Cli(erasing.home(), Map.of("TIDEWATER_SECRET", "pepper"));
    withSecret
        .run(pipeline.arguments("erase", "--column", "email", "--value", "secret@example.org"))
        .exits(0);

    assertThat(pipeline.cells(INTERVALS)).containsExactly(interval("a", "A", 0, 1));
    assertThat(Remains.in(erasing.home(), "secret@example.org")).isEmpty();
    withSecret.run(pipeline.arguments("audit")).exits(0);
  }

  @Test
  void theAuditSeesAnIntervalThatIsMissing() {
    pipeline
        .withTable("partition-by: [is_current]")
        .send(0, change("a", 0, "A"), change("a", 1, "B"));
    pipeline.catchUp();
    pipeline
        .table()
        .newDelete()
        .deleteFromRowFilter(Expressions.equal("is_current", false))
        .commit();
    assertThat(pipeline.command("audit").exits(1).out()).contains("1 missing", at(0).toString());
  }

  @Test
  void aTableWithRowsOfItsOwnIsNotAdopted() {
    pipeline.send(0, change("a", 0, "A"));
    pipeline.catchUp();
    pipeline.table().updateProperties().remove("tidewater.history").commit();
    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("backfill --source-table");
  }

  private void send(List<String> changes) {
    pipeline.send(0, changes.subList(0, changes.size() / 2).toArray(String[]::new));
    pipeline.send(1, changes.subList(changes.size() / 2, changes.size()).toArray(String[]::new));
  }

  private static String envelope(
      String op, String id, @Nullable String tier, int minute, int position) {
    return Json.text(
        Map.of(
            "op",
            op,
            tier == null ? "before" : "after",
            tier == null ? Map.of("id", id) : Map.of("id", id, "tier", tier),
            "source",
            Map.of(
                "connector",
                "mysql",
                "file",
                "bin.1",
                "pos",
                position,
                "row",
                0,
                "ts_ms",
                at(minute).toEpochMilli())));
  }
}
