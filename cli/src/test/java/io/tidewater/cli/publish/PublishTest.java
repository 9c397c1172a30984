package io.tidewater.cli.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.sinks.Staging;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * In each test a producer renames the field {@code amount} to {@code total}, so that its column
 * turns null.
 */
@Tag("slow")
class PublishTest {
  private static final String COLUMNS = "{id: string, revision: long, amount: %s, at: timestamptz}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .with("columns", COLUMNS.formatted("int"))
            .with("event-time", "{column: at, out-of-orderness: 0s}")
            .with("publish", "{max-null-share: {amount: 10%}}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"upsert", "ingest", "history", "rollup"})
  void nullsNeverShowOnMainAndAfterTheFixAndADiscardItCatchesUp(String job) {
    become(job);
    pipeline.with("maintenance", "{keep-snapshots: 1ms}");
    sendGood(0, 3);
    pipeline.catchUp();
    List<String> published = pipeline.cells("amount");
    sendBad(3, 6);
    assertThat(pipeline.catchUp().err())
        .contains("staged, not published: null-share of amount failed");
    sendBad(6, 9);
    pipeline.catchUp();
    pipeline.command("maintain", "--once").exits(0);

    assertThat(pipeline.cells("amount")).isNotEmpty().isEqualTo(published);
    assertThat(pipeline.count("read")).isEqualTo(3);
    assertThat(pipeline.status().at("/publish/staged/counts/read").asInt())
        .as("ingest goes on")
        .isEqualTo(9);
    assertThat(pipeline.command("publish").exits(1).out())
        .contains("null-share of amount FAILED", "6 records are staged");
    assertThat(pipeline.command("status").exits(0).out()).contains("null-share of amount failed");
    assertThat(pipeline.command("wait", "--until", at(5), "--timeout", "0s").exits(1).err())
        .contains("new data is staged");
    pipeline.command("audit").exits(0);

    pipeline.with("columns", COLUMNS.formatted("{type: int, from: total}"));
    pipeline.command("publish", "--discard").exits(0);
    pipeline.catchUp("--drain");

    assertThat(pipeline.cells("amount"))
        .containsExactly("0", "1", "2", "3", "4", "5", "6", "7", "8");
    assertThat(pipeline.count("read")).isEqualTo(9);
    pipeline.command("wait", "--until", at(5), "--timeout", "0s").exits(0);
    assertThat(pipeline.command("publish").exits(0).out()).contains("null-share of amount passed");
    for (HistoryEntry shown : pipeline.table().history()) {
      assertThat(pipeline.cells("amount", "--as-of", shown.snapshotId())).doesNotContain("null");
    }
  }

  @Test
  void forcePublishesUnderARunningJob() {
    try (BackgroundCommand live = pipeline.withUpkeep().start()) {
      sendBad(0, 1);
      live.awaitThat("a hold", () -> pipeline.status().at("/publish/blocked").asBoolean());
      assertThat(pipeline.rows()).isEmpty();
      assertThat(pipeline.cells("amount", "--as-of", Staging.BRANCH)).containsExactly("null");
      assertThat(pipeline.command("publish", "--discard").exits(1).err())
          .contains("already running");

      pipeline.command("publish", "--force").exits(0);
      sendGood(1, 2);
      pipeline.awaitRead(live, 2);
      live.stop().exits(0);
    }
    assertThat(pipeline.cells("amount")).containsExactly("1", "null");
  }

  @Test
  void aFirstCommitWithTooManyDeadLettersIsHeldAndCanBeDiscarded() {
    become("history");
    pipeline
        .with("publish", "{max-dead-share: 10%}")
        .with("columns", COLUMNS.formatted("{type: int, required: true}"));
    sendBad(0, 2);
    pipeline.catchUp();
    assertThat(
            Json.parse(pipeline.command("publish", "--json").exits(1).out())
                .at("/checks/0/check")
                .asText())
        .isEqualTo("dead-share");

    pipeline.with("columns", COLUMNS.formatted("{type: int, from: total}"));
    pipeline.command("publish", "--discard").exits(0);
    pipeline.catchUp();
    assertThat(pipeline.cells("amount")).containsExactly("0", "1");
    assertThat(pipeline.count("dead")).isZero();
  }

  @Test
  void aHistoryIsJudgedByTheIntervalsThatItOpensAndARebuiltOneKeepsItsChanges() {
    become("history");
    pipeline
        .with("history", "{key: id, changes-table: shop.changes}")
        .with("publish", "{max-null-share: {amount: 60%}}");
    sendGood(0, 1);
    pipeline.catchUp();
    pipeline.send(0, Json.text(Map.of("id", "o-0", "at", at(1))));
    assertThat(pipeline.catchUp().err()).contains("1 of 1 new rows are null");
    Cli withSecret = new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", "pepper"));
    assertThat(
            withSecret
                .run(pipeline.arguments("erase", "--column", "id", "--value", "o-0"))
                .exits(1)
                .err())
        .contains("Nothing was erased");

    pipeline
        .with("table", "{name: shop.rebuilt}")
        .with("publish", "{max-null-share: {amount: 0%}}")
        .catchUp("--from-table");
    pipeline.command("publish", "--discard").exits(0);
    assertThat(
            pipeline.catalog().loadTable(TableIdentifier.of("shop", "changes")).currentSnapshot())
        .isNotNull();
  }

  private void become(String job) {
    if (!job.equals("upsert")) {
      pipeline.appending().with("job", job);
    }
    if (job.equals("history")) {
      pipeline.with("history", "{key: id}");
    } else if (job.equals("rollup")) {
      pipeline.with("rollup", "{window: {tumbling: 1m}, aggregates: {amount: sum(amount)}}");
    }
  }

  private void sendGood(int from, int to) {
    send(from, to, List.of("amount", "total"));
  }

  private void sendBad(int from, int to) {
    send(from, to, List.of("total"));
  }

  private void send(int from, int to, List<String> fields) {
    pipeline.send(
        0,
        IntStream.range(from, to)
            .mapToObj(
                number -> {
                  Map<String, Object> event =
                      new HashMap<>(Map.of("id", "o-" + number, "revision", 1, "at", at(number)));
                  fields.forEach(field -> event.put(field, number));
                  return Json.text(event);
                })
            .toArray(String[]::new));
  }

  private static String at(int minute) {
    return "2020-03-02T10:%02d:00Z".formatted(minute);
  }
}
