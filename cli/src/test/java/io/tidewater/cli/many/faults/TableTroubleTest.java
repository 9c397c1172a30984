package io.tidewater.cli.many.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.jobs.many.TableStop;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One table's trouble stays its own, and once it is fixed the table catches up. */
@Tag("slow")
class TableTroubleTest extends TroubleCase {
  private static final int FLOOD = 10_000;
  private static final String TROUBLES =
      """
      source:
        topics: [NAME.shared, NAME.flood, NAME.recreated, NAME.expiring, NAME.changes]
        brokers: BROKERS
      tables:
        - {topics: [NAME.shared], table: {name: t.healthy}}
        - {topics: [NAME.shared], job: upsert, upsert: {key: [id]}, table: {name: t.rolled_back}}
        - {topics: [NAME.shared], table: {name: t.dropped}}
        - {topics: [NAME.shared], table: {name: t.contested}}
        - {topics: [NAME.shared], table: {name: t.misfit}}
        - {topics: [NAME.shared], job: upsert, upsert: {key: [id]}, table: {name: t.no_store}}
        - {topics: [NAME.shared], table: {name: t.no_commits}}
        - {topics: [NAME.shared], when: {field: type, equals: rare}, table: {name: t.unreachable}}
        - {topics: [NAME.recreated], table: {name: t.recreated}}
        - {topics: [NAME.expiring], table: {name: t.expired}}
        - {topics: [NAME.flood], columns: {id: string, at: timestamptz}, table: {name: t.dry}}
        - {topics: [NAME.flood], columns: {id: string, at: timestamptz%s}, table: {name: t.flooded}}
        - topics: [NAME.changes]
          job: upsert
          source: {format: debezium-json, on-truncate: %s}
          columns: {id: string}
          event-time: {column: _source_timestamp}
          upsert: {key: [id]}
          table: {name: t.truncated}
      """;

  @Test
  void eachTroubleStopsOnlyItsTable() throws Exception {
    write(TROUBLES.formatted(", amount: {type: long, required: true}", "stop"));
    createTopics("shared", "flood", "recreated", "expiring", "changes");
    many.catalog()
        .createTable(
            TableIdentifier.parse("t.misfit"),
            new Schema(Types.NestedField.optional(1, "n", Types.BinaryType.get())));
    for (String topic : List.of("NAME.shared", "NAME.recreated", "NAME.expiring")) {
      many.send(topic, 0, event("x", "a", "10:00"));
    }
    many.send("NAME.changes", 0, change("c", 10, "{'id':'old'}"));

    try (BackgroundCommand run = start();
        Admin admin = admin()) {
      awaitAccepted(run, 1, "t.rolled_back", "t.recreated", "t.expired", "t.truncated");
      long first = many.table("t.rolled_back").currentSnapshot().snapshotId();
      many.send("NAME.shared", 0, event("x", "b", "10:01"));
      awaitAccepted(
          run, 2, "t.rolled_back", "t.dropped", "t.contested", "t.no_store", "t.no_commits");

      many.table("t.rolled_back").manageSnapshots().rollbackTo(first).commit();
      many.catalog().dropTable(TableIdentifier.parse("t.dropped"), true);
      mishaps.withoutStore.addAll(List.of("t.no_store", "t.expired"));
      mishaps.withoutCommits.addAll(List.of("t.no_commits", "t.contested"));
      many.send("NAME.shared", 0, event("x", "c", "10:02"));
      many.send("NAME.expiring", 0, event("x", "lost", "10:01"));
      many.send("NAME.changes", 0, change("t", 20, "null"), change("c", 30, "{'id':'new'}"));
      many.send(
          "NAME.flood",
          0,
          Collections.nCopies(FLOOD, event("x", "f", "10:00")).toArray(String[]::new));
      admin.deleteTopics(List.of(many.name() + ".recreated")).all().get();
      createTopics("recreated");
      many.send("NAME.recreated", 0, event("x", "y", "10:01"), event("x", "z", "10:01"));
      new Cli(directory.resolve("elsewhere"))
          .run("run", loneFile("shared", "t.contested"), "--until-caught-up", "--no-maintain")
          .exits(0);
      mishaps.withoutCommits.remove("t.contested");

      assertLasting(run, "t.rolled_back", "rolled back");
      assertLasting(run, "t.contested", "second copy");
      assertLasting(run, "t.truncated", "source.on-truncate");
      assertLasting(run, "t.flooded", "dead-letters.max-share");
      assertLasting(run, "t.recreated", many.name() + ".recreated");
      awaitPassingStop(run, "t.no_store", "The store refuses");
      awaitPassingStop(run, "t.expired", "The store refuses");
      var expiring = new TopicPartition(many.name() + ".expiring", 0);
      admin.deleteRecords(Map.of(expiring, RecordsToDelete.beforeOffset(2))).all().get();
      many.send("NAME.expiring", 0, event("x", "kept", "10:02"));
      mishaps.unreachable.add("t.unreachable");
      many.send("NAME.shared", 0, event("rare", "d", "10:03"));
      awaitAccepted(run, 4, "t.healthy");
      awaitAccepted(run, FLOOD, "t.dry");
      assertThat(many.count("t.no_commits", "accepted")).isEqualTo(2);

      mishaps.withoutStore.clear();
      mishaps.withoutCommits.clear();
      mishaps.unreachable.clear();
      awaitAccepted(run, 1, "t.unreachable");
      awaitAccepted(run, 4, "t.no_commits", "t.no_store");
      mishaps.failsTask.set(true);
      many.send("NAME.shared", 0, event("x", "e", "10:04"));
      awaitAccepted(run, 5, "t.healthy", "t.no_commits", "t.no_store");
      run.awaitThat(
          "the expiry is noticed",
          () -> stopOf("t.expired").filter(stop -> !stop.isRetried()).isPresent());
      run.stop().exits(0);
    }
    assertThat(mishaps.failsTask).isFalse();
    assertThat(stopOf("t.no_store")).isEmpty();
    assertThat(stopOf("t.expired").orElseThrow().reason()).contains("offsets 1 to 1");
    assertThat(many.cells("t.rolled_back", "id")).containsExactly("a");
    assertThat(many.cells("t.recreated", "id")).containsExactly("a");
    assertThat(many.cells("t.truncated", "id")).containsExactly("old");
    assertThat(many.catalog().tableExists(TableIdentifier.parse("t.dropped"))).isFalse();
    assertThat(many.table("t.misfit").currentSnapshot()).isNull();

    write(TROUBLES.formatted("", "apply"));
    assertThat(many.tryToCatchUp().exits(1).err())
        .contains("3 tables have stopped", "t.misfit", "t.expired", "t.recreated");
    many.catalog().dropTable(TableIdentifier.parse("t.misfit"), true);
    many.tryToCatchUp("--skip-missing").exits(0);

    for (String table :
        List.of(
            "healthy", "rolled_back", "dropped", "contested", "misfit", "no_store", "no_commits")) {
      assertThat(many.cells("t." + table, "id")).as(table).containsExactly("a", "b", "c", "d", "e");
      assertThat(many.count("t." + table, "read")).as(table).isEqualTo(5);
      assertThat(stopOf("t." + table)).isEmpty();
    }
    assertThat(many.cells("t.recreated", "id")).containsExactly("a", "y", "z");
    assertThat(many.cells("t.expired", "id")).containsExactly("a", "kept");
    assertThat(many.cells("t.truncated", "id")).containsExactly("new");
    assertThat(many.count("t.flooded", "read")).isEqualTo(FLOOD);
    assertThat(many.cells("t.flooded", "id"))
        .hasSize(FLOOD - (int) many.count("t.flooded", "dead"));
  }

  @Test
  void tablesThatAFieldNamesDoNotPassADeadLetterThatCouldNotBeWritten() throws Exception {
    write(
        """
        source: {topics: [NAME.mixed], brokers: BROKERS}
        table: {name: 'by_type.{field:type}'}
        """);
    createTopics("mixed");
    many.send("NAME.mixed", 0, event("x", "a", "10:00"));
    try (BackgroundCommand run = start()) {
      awaitAccepted(run, 1, "by_type.x");
      limitDeadLettersTo(20);
      many.send("NAME.mixed", 0, event("../x", "unnameable", "10:01"), event("x", "b", "10:01"));
      run.awaitThat(
          "the table has stopped or gone on",
          () -> stopOf("by_type.x").isPresent() || many.count("by_type.x", "accepted") == 2);
      limitDeadLettersTo(1_000_000);
      awaitAccepted(run, 2, "by_type.x");
      run.stop().exits(0);
    }
    assertThat(BROKER.text(List.of(many.name() + ".dead"))).contains("unnameable");
    assertThat(many.cells("by_type.x", "id")).containsExactly("a", "b");
  }

  @Test
  void aTableThatCannotBeLoadedAtTheStartJoinsTheOthersLater() {
    write(
        """
        source: {topics: [NAME.mixed], brokers: BROKERS}
        tables: [{table: {name: 'by_type.{field:type}'}}, {table: {name: t.all}}]
        """);
    createTopics("mixed");
    many.send("NAME.mixed", 0, event("x", "a", "10:00"), event("y", "b", "10:00"));
    many.tryToCatchUp().exits(0);
    mishaps.unreachable.addAll(List.of("by_type.y", "t.all"));
    many.send("NAME.mixed", 0, event("x", "c", "10:01"));

    try (BackgroundCommand run = start()) {
      awaitAccepted(run, 2, "by_type.x");
      mishaps.unreachable.clear();
      awaitAccepted(run, 3, "t.all");
      run.awaitThat("it has joined", () -> many.count("by_type.y", "read") == 3);
      assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
    }
    assertThat(many.cells("t.all", "id")).containsExactly("a", "b", "c");
  }

  @Test
  void oneRepairAndOneReplayServeTheOthersWhileATableIsStopped() {
    String file =
        """
        source: {topics: [NAME.shared], brokers: BROKERS}
        late: {policy: hold}
        tables:
          - {columns: {id: string, at: timestamptz, n: {type: long, max: %1$d}}, table: {name: t.one}}
          - {columns: {id: string, at: timestamptz, n: {type: long, max: %1$d}}, table: {name: t.two}}
          - columns: {id: string, at: timestamptz, n: {type: long, max: %1$d}}
            publish: {max-dead-share: 1%%}
            table: {name: t.checked}
        """;
    write(file.formatted(5));
    createTopics("shared");
    many.send(
        "NAME.shared",
        0,
        event("x", "a", "10:00"),
        event("x", "late", "09:00"),
        event("x", "large", "10:00").replace("'n':1", "'n':9"));
    many.tryToCatchUp().exits(0);
    assertThat(many.cells("t.one", "id")).containsExactly("a");
    assertThat(many.cells("t.checked", "id")).isEmpty();
    assertThat(many.table("t.checked").refs()).containsKey("tidewater_staging");

    write(file.formatted(10));
    mishaps.withoutStore.add("t.two");
    for (String job : List.of("repair", "replay")) {
      assertThat(many.command(job, "--until-caught-up").exits(1).err())
          .contains("A table has stopped", "t.two", "The store refuses");
    }
    assertThat(many.cells("t.one", "id")).containsExactly("a", "large", "late");
    assertThat(many.cells("t.two", "id")).containsExactly("a");

    mishaps.withoutStore.clear();
    many.command("repair", "--until-caught-up").exits(0);
    many.command("replay", "--until-caught-up").exits(0);
    assertThat(many.cells("t.one", "id")).containsExactly("a", "large", "late");
    assertThat(many.cells("t.two", "id")).containsExactly("a", "large", "late");
    assertThat(many.cells("t.checked", "id")).isEmpty();
  }

  private void limitDeadLettersTo(int bytes) throws Exception {
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, many.name() + ".dead");
    var limit = new ConfigEntry(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(bytes));
    try (Admin admin = admin()) {
      admin
          .incrementalAlterConfigs(
              Map.of(topic, List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
          .all()
          .get();
    }
  }

  private void assertLasting(BackgroundCommand run, String table, String reason) {
    TableStop stop = awaitStop(run, table);
    assertThat(stop.reason()).contains(reason);
    assertThat(stop.isRetried()).as(stop.reason()).isFalse();
  }

  /** Each retry takes the note away for a moment. */
  private void awaitPassingStop(BackgroundCommand run, String table, String reason) {
    run.awaitThat(
        table + " is to be retried",
        () ->
            stopOf(table)
                .filter(stop -> stop.isRetried() && stop.reason().contains(reason))
                .isPresent());
  }

  private static String change(String op, long lsn, String after) {
    return "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':1772445600000},'after':%s}"
        .formatted(op, lsn, after);
  }
}
