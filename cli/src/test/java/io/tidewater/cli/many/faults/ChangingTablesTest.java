package io.tidewater.cli.many.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.streams.progress.ProgressKeys;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables, topics and partitions come and go, and the tables beside them are not disturbed. */
@Tag("slow")
class ChangingTablesTest extends TroubleCase {
  @Test
  void aTableMovesInAndOutAndAnotherIsAddedBesideIt() throws Exception {
    createTopics("shared");
    many.send("NAME.shared", 0, event("x", "a", "10:00"));
    Path lone = loneFile("shared", "t.moving");
    Object[] runAlone = {"run", lone, "--until-caught-up", "--no-maintain"};
    many.cli().run(runAlone).exits(0);

    // Only the savepoint can commit.
    write(
        """
        source: {topics: [NAME.shared], brokers: BROKERS}
        flink: {execution.checkpointing.interval: 1000d, execution.checkpointing.min-pause: 1000d}
        tables: [{table: {name: t.moving}}, {table: {name: t.added}}]
        """);
    many.send("NAME.shared", 0, event("x", "b", "10:01"), "bad");
    try (BackgroundCommand run = start()) {
      run.awaitThat("both have read all", () -> BROKER.read(many.name() + ".dead").size() == 2);
      assertThat(many.count("t.moving", "read")).isOne();
      run.stop().exits(0);
    }
    assertThat(many.cells("t.moving", "id")).containsExactly("a", "b");
    assertThat(many.cells("t.added", "id")).containsExactly("a", "b");

    many.send("NAME.shared", 0, event("x", "c", "10:02"));
    assertThat(many.cli().run(runAlone).exits(1).err()).contains("many tables", "--from-table");
    many.cli().run("run", lone, "--until-caught-up", "--no-maintain", "--from-table").exits(0);
    assertThat(many.cells("t.moving", "id")).containsExactly("a", "b", "c");
    assertThat(many.count("t.moving", "read")).isEqualTo(4);
  }

  @Test
  void whatAppearsIsReadWholeAlthoughTheStartIsLatest() throws Exception {
    write(
        """
        source: {topic-pattern: 'NAME\\.shard\\d\\.(.+)', start: latest, brokers: BROKERS}
        table: {name: 'all.{1}'}
        tables: [{topics: [NAME.shard1.awaited], table: {name: t.awaited}}]
        """);
    createTopics("shard1.orders");
    many.send("NAME.shard1.orders", 0, event("x", "before", "09:00"));
    try (BackgroundCommand run = start();
        Admin admin = admin()) {
      run.awaitThat("it has begun", () -> !many.progress("all.orders").topics().isEmpty());
      many.send("NAME.shard1.orders", 0, event("x", "a", "10:00"));
      admin
          .createPartitions(Map.of(many.name() + ".shard1.orders", NewPartitions.increaseTo(2)))
          .all()
          .get();
      for (String topic : List.of("shard1.users", "shard1.awaited")) {
        createTopics(topic);
        many.send("NAME." + topic, 0, event("x", "first", "10:00"));
      }
      many.send("NAME.shard1.orders", 1, event("x", "b", "10:00"));
      awaitAccepted(run, 2, "all.orders");
      createTopics("shard2.orders");
      many.send("NAME.shard2.orders", 0, event("x", "c", "10:00"));
      awaitAccepted(run, 3, "all.orders");
      awaitAccepted(run, 1, "all.users", "t.awaited");
      assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
    }
    assertThat(many.cells("all.orders", "id")).containsExactly("a", "b", "c");
    assertThat(stopOf("all.orders")).isEmpty();
  }

  @Test
  void besideABusyTableAQuietOneCostsNothingAndARareOneKeepsItsTime() {
    write(
        """
        source: {topics: [NAME.mixed, NAME.quiet, NAME.listed], brokers: BROKERS}
        tables:
          - {topics: [NAME.listed], source: {start: latest}, table: {name: t.listed}}
          - {topics: [NAME.quiet], job: history, history: {key: [id]}, table: {name: t.quiet}}
          - {topics: [NAME.mixed], when: {field: type, equals: busy}, table: {name: t.busy}}
          - {topics: [NAME.mixed], when: {field: type, equals: rare}, table: {name: t.rare}}
        """);
    createTopics("quiet");
    many.createTopic("NAME.mixed", 2);
    many.send("NAME.quiet", 0, event("x", "a", "10:00"));
    many.send("NAME.mixed", 0, event("rare", "old", "09:00"));
    many.send("NAME.mixed", 1, event("rare", "new", "10:00"));
    var sent = new AtomicInteger();
    Runnable keepBusy =
        () -> {
          many.send("NAME.mixed", 0, event("busy", "b", "10:00"));
          sent.incrementAndGet();
        };
    try (BackgroundCommand run = start()) {
      // A topic that the file lists is read whole too, if it appears after the start.
      awaitAccepted(run, 1, "t.quiet");
      createTopics("listed");
      many.send("NAME.listed", 0, event("x", "first", "10:00"));
      awaitAccepted(run, 1, "t.listed");

      run.awaitThat(
          "the rare table's time has moved, and the quiet one is idle",
          () -> {
            keepBusy.run();
            return Instant.parse("2026-03-02T10:00:00Z").equals(many.progress("t.rare").watermark())
                && many.progress("t.quiet").notes().containsKey(ProgressKeys.IDLE);
          });
      long begin = many.progress("t.busy").batch().number();
      run.awaitThat("all have settled", () -> hasCommitted(begin + 2, keepBusy));
      List<Integer> calls = callsForQuietTable();
      long ofRare = many.progress("t.rare").batch().number();
      run.awaitThat("ten more checkpoints", () -> hasCommitted(begin + 12, keepBusy));

      assertThat(callsForQuietTable()).isEqualTo(calls);
      assertThat(many.progress("t.rare").batch().number() - ofRare).isLessThan(4);
      run.awaitThat(
          "the rare table has its offsets", () -> many.count("t.rare", "read") == sent.get() + 2);
    }
  }

  private boolean hasCommitted(long batch, Runnable keepBusy) {
    keepBusy.run();
    return many.progress("t.busy").batch().number() >= batch;
  }

  private List<Integer> callsForQuietTable() {
    return List.of(mishaps.callsFor("t.quiet"), mishaps.callsFor("t.quiet_changes"));
  }
}
