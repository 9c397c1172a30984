package io.tidewater.cli.rollback;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.upkeep.Rollback;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A bad deploy is undone by: stop, roll back, fix, run. */
@Tag("slow")
class RollbackTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @Test
  void undoesTheRowsAndDeletesOfAnUpsertEvenIfAllOtherSnapshotsThenExpire() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    pipeline.send(0, order("a", 1, "put"), order("b", 1, "put"), order("gone", 5, "delete"));
    pipeline.catchUp();
    long good = pipeline.table().currentSnapshot().snapshotId();
    pipeline.with("columns", "{id: string, revision: {type: long, from: wrong}, at: timestamptz}");
    pipeline.send(
        0,
        order("a", 2, "put"),
        order("b", 2, "delete"),
        order("b", 3, "put"),
        order("gone", 4, "put"));
    try (BackgroundCommand run = pipeline.start()) {
      pipeline.awaitRead(run, 7);
      assertThat(rollBack("--to-snapshot", good).exits(1).err()).contains("is already running");
    }
    assertThat(rows("id", "revision")).containsExactlyInAnyOrder("a 98", "gone 96");
    long bad = pipeline.table().currentSnapshot().snapshotId();
    assertThat(rollBack("--to-snapshot", 17).exits(1).err())
        .contains("no snapshot 17", good + "  20");
    assertThat(rollBack("--to", "2020-01-01T00:00:00Z").exits(1).err()).contains("or before");
    Path checkpoints = pipeline.cli().home().resolve("checkpoints").resolve(pipeline.name());
    assertThat(checkpoints).isNotEmptyDirectory();

    assertThat(rollBack("--to-snapshot", good).exits(0).out())
        .contains(
            "now at snapshot " + good,
            "before: " + pipeline.name() + " 0:7",
            " 0:3",
            "--from-table");

    assertThat(checkpoints).isEmptyDirectory();
    assertThat(rollBack("--to-snapshot", good).exits(0).out()).contains("was already at");
    assertThat(rollBack("--to-snapshot", bad).exits(1).err()).contains("does not descend");
    // With a snapshot of another engine's on top, only the properties are left to resume from.
    pipeline.table().newAppend().commit();
    pipeline.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(pipeline.table().snapshots()).hasSize(1);
    pipeline.with("columns", "{id: string, revision: long, at: timestamptz}");
    pipeline.catchUp();
    assertThat(rows("id", "revision")).containsExactlyInAnyOrder("a 2", "b 3");
    assertThat(pipeline.count("read")).isEqualTo(7);
  }

  @Test
  void runsListsTheLastCommitOfEachRunAndNoSnapshotOfOthers() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    assertThat(pipeline.command("runs").exits(0).err()).contains("no commit");
    try (BackgroundCommand run = pipeline.start()) {
      pipeline.send(0, order("a", 1, "put"));
      pipeline.awaitRead(run, 1);
      pipeline.send(0, order("b", 1, "put"));
      pipeline.awaitRead(run, 2);
    }
    Snapshot oldest = pipeline.table().snapshots().iterator().next();
    long good = pipeline.table().currentSnapshot().snapshotId();
    pipeline.table().newAppend().commit();
    pipeline.send(0, order("c", 1, "put"), "{", "{");
    pipeline.catchUp();
    long bad = pipeline.table().currentSnapshot().snapshotId();
    pipeline.table().newAppend().commit();

    var runs =
        pipeline.command("runs", "--json").exits(0).lines().stream().map(Json::parse).toList();

    assertThat(runs)
        .map(
            run ->
                run.get("snapshot_id").textValue() + " " + run.get("read") + " " + run.get("dead"))
        .containsExactly(bad + " 3 2", good + " 2 0");
    assertThat(runs.get(1).get("first_commit").asText())
        .isEqualTo(Instant.ofEpochMilli(oldest.timestampMillis()).toString());
    assertThat(pipeline.command("runs", "--limit", 1).exits(0).lines())
        .hasSize(2)
        .last()
        .asString()
        .matches(".* " + bad + " +3 +2");
    pipeline.command("runs", "--limit", 0).exits(2);
    rollBack("--to-snapshot", good).exits(0);
    assertThat(pipeline.command("runs").exits(0).out())
        .contains("" + good)
        .doesNotContain("" + bad);
  }

  @Test
  void takesBothTablesOfARollupBackAndFinishesAfterACrashBetweenThem() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("upsert")
            .with("job", "rollup")
            .with(
                "rollup", "{window: {tumbling: 1h}, aggregates: {n: count(), total: sum(amount)}}");
    amountFrom("amount");
    pipeline.send(0, sale("09:10", 1), sale("10:10", 2));
    pipeline.catchUp();
    Snapshot good = pipeline.table().currentSnapshot();
    amountFrom("wrong");
    pipeline.send(0, sale("10:20", 4), sale("11:10", 8), sale("09:20", 16));
    pipeline.catchUp();
    repair();
    assertThat(rows("n", "total")).containsExactlyInAnyOrder("2 101", "2 102");
    Rollback.to(pipeline.catalog(), TestPipeline.TABLE.toString(), good.snapshotId());

    assertThat(rollBack("--to", Instant.ofEpochMilli(good.timestampMillis())).exits(0).out())
        .contains("shop.orders was already at", "shop.orders_events is now at");

    amountFrom("amount");
    pipeline.catchUp("--drain");
    repair();
    assertThat(rows("n", "total")).containsExactlyInAnyOrder("2 17", "2 6", "1 8");
    assertThat(pipeline.status().requiredAt("/repair/backlog").asLong()).isZero();
    assertThat(pipeline.command("status").exits(0).out()).contains("shop.orders_events: ");
  }

  @Test
  void aSnapshotFromBeforeTheFirstCommitStartsARollupAgain() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("upsert")
            .with("job", "rollup")
            .with("rollup", "{window: {tumbling: 1h}, aggregates: {total: sum(amount)}}");
    amountFrom("wrong");
    TableSetup.plan(PipelineFile.read(pipeline.file(), Map.of()).pipeline(), pipeline.catalog())
        .apply();
    pipeline.table().newAppend().commit();
    long empty = pipeline.table().currentSnapshot().snapshotId();
    pipeline.send(0, sale("09:10", 1), sale("10:10", 2));
    pipeline.catchUp();

    assertThat(rollBack("--to-snapshot", empty).exits(0).out())
        .contains("is now empty", "source.start");

    amountFrom("amount");
    pipeline.catchUp("--drain");
    assertThat(rows("total")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void refusesToUndoWhatKafkaNoLongerHasUnlessForced() throws Exception {
    pipeline = new TestPipeline(BROKER, directory, 1).with("late", "{policy: hold}");
    pipeline.send(0, order("a", 1, "put"), order("b", 1, "put").replace("09:00", "08:00"));
    pipeline.catchUp();
    long first = pipeline.table().currentSnapshot().snapshotId();
    pipeline.send(0, order("c", 1, "put"), order("d", 1, "put"));
    pipeline.catchUp();
    long second = pipeline.table().currentSnapshot().snapshotId();
    repair();
    expire(pipeline.name(), 3);
    expire(pipeline.name() + ".repair", 1);

    assertThat(rollBack("--to-snapshot", first).exits(1).err())
        .contains("only 1 of the 2 records", "no longer has offsets 2 to 2", "--force");
    assertThat(rollBack("--to-snapshot", second).exits(1).err())
        .contains("offsets 0 to 0 of " + pipeline.name() + ".repair-0");
    assertThat(rows("id")).containsExactlyInAnyOrder("a", "b", "c", "d");

    rollBack("--to-snapshot", first, "--force").exits(0);
    assertThat(rows("id")).containsExactly("a");
  }

  @Test
  void refusesToDiscardAFirstCommitThatNoRunWouldReadAgain() throws Exception {
    pipeline = new TestPipeline(BROKER, directory, 1).with("publish", "{max-dead-share: 0%}");
    pipeline.send(0, order("a", 1, "put"), "{");
    pipeline.catchUp();

    pipeline.withSource("start", "latest");
    assertThat(pipeline.command("publish", "--discard").exits(1).err())
        .contains("only 0 of the 2 records", "source.start");
    pipeline.withSource("start", "earliest");
    expire(pipeline.name(), 1);
    assertThat(pipeline.command("publish", "--discard").exits(1).err())
        .contains("only 1 of the 2 records");
    assertThat(Staging.isHolding(pipeline.table())).isTrue();

    pipeline.command("publish", "--discard", "--force").exits(0);
    assertThat(Staging.isHolding(pipeline.table())).isFalse();
    assertThat(pipeline.rows()).isEmpty();
  }

  @Test
  void needsOneTargetAndATable() {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName());
    assertThat(rollBack().exits(2).err()).contains("Give either");
    assertThat(rollBack("--to-timestamp", "noon").exits(2).err()).contains("takes an instant");
    assertThat(rollBack("--to-snapshot", 1).exits(1).err()).contains("nothing to roll back");
  }

  private Outcome rollBack(Object... options) {
    return pipeline.command("rollback", options);
  }

  private static void expire(String topic, long before) throws Exception {
    try (Admin admin = BROKER.kafka().admin()) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before)))
          .all()
          .get();
    }
  }

  private void repair() {
    pipeline.command("repair", "--until-caught-up").exits(0);
  }

  private void amountFrom(String field) {
    pipeline.with("columns", "{amount: {type: long, from: " + field + "}, at: timestamptz}");
  }

  private List<String> rows(String... columns) {
    return pipeline.rows().stream()
        .map(
            row ->
                Stream.of(columns).map(name -> row.required(name).asText()).collect(joining(" ")))
        .toList();
  }

  private static String order(String id, int revision, String op) {
    return Json.text(
        Map.of(
            "id",
            id,
            "revision",
            revision,
            "wrong",
            100 - revision,
            "op",
            op,
            "at",
            "2020-03-02T09:00:00Z"));
  }

  private static String sale(String time, int amount) {
    return Json.text(Map.of("amount", amount, "wrong", 100, "at", "2020-03-02T" + time + ":00Z"));
  }
}
