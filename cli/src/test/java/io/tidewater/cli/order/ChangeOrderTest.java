package io.tidewater.cli.order;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class ChangeOrderTest {
  private static final long START = 1_772_442_000_000L;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mysql-failover                  | 1 new
          compacted-topic                 | 2 b
          sqlserver-seqval                | 2 a,3 b
          db2-resnapshot                  | 1 new,2 made again
          pg-restart-in-first-transaction | 1 new,2 new
          """)
  void aSampleGivesItsRows(String sample, String rows) {
    try (TestPipeline pipeline = mirror(1)) {
      List<Object> options =
          new ArrayList<>(
              List.of("--input", Path.of("src/test/resources/cases", sample, "input.jsonl")));
      if (sample.equals("compacted-topic")) {
        options.add("--envelope");
      }
      pipeline.catchUp(options.toArray());

      assertThat(pipeline.cells("id v")).containsExactly(rows.split(",", -1));
      assertThat(pipeline.count("dead")).isZero();
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void deadLettersAndLateEventsKeepTheirSideOfAFailOverWithoutFlinksState() {
    try (TestPipeline pipeline =
        mirror(1)
            .with("columns", "{id: int, v: {type: string, allowed: [old, new]}}")
            .with("late", "{policy: hold}")) {
      pipeline.send(
          0,
          change(1, 900, 3000, 1, "old"),
          change(1, 901, 3000, 2, "old"),
          change(1, 902, 3000, 3, "dead and old"),
          change(1, 903, 3000, 4, "old"));
      pipeline.catchUp();
      // The new server's clock lags so far that its changes are late.
      pipeline.send(0, change(2, 5, 0, 1, "dead and new"), change(2, 6, 0, 2, "new"));
      pipeline.catchUp("--from-table");
      pipeline.send(0, change(2, 7, 3001, 3, "new"), change(1, 902, 3000, 3, "old"));
      pipeline.catchUp("--from-table");
      assertThat(pipeline.cells("id v")).containsExactly("1 old", "2 old", "3 new", "4 old");
      assertThat(List.of(pipeline.count("dead"), pipeline.count("held"))).containsExactly(2L, 1L);

      pipeline.with("columns", "{id: int, v: string}");
      pipeline.command("repair", "--until-caught-up").exits(0);
      pipeline.command("replay", "--until-caught-up").exits(0);

      assertThat(pipeline.cells("id v"))
          .containsExactly("1 dead and new", "2 new", "3 new", "4 old");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aTombstoneThatIsSentAgainLeavesTheRowThatWasMadeAfterIt() {
    try (TestPipeline pipeline = mirror(1)) {
      String delete = change(1, 2, 2, 1, null);
      String madeAgain = change(1, 3, 3, 1, "made again");
      sendKeyed(pipeline, 1, change(1, 1, 1, 1, "first"), delete, null, madeAgain);
      sendKeyed(pipeline, 2, change(1, 4, 4, 2, "first"), change(1, 5, 5, 2, "second"));
      sendKeyed(pipeline, 1, delete);
      pipeline.catchUp();
      sendKeyed(pipeline, 1, new String[] {null});
      pipeline.catchUp("--from-table");
      assertThat(pipeline.cells("id v")).containsExactly("1 made again", "2 second");

      // Compaction has left only the tombstone of the stretch's delete.
      sendKeyed(pipeline, 1, new String[] {null});
      pipeline.catchUp();
      sendKeyed(pipeline, 1, madeAgain);
      sendKeyed(pipeline, 2, change(1, 4, 4, 2, "first"));
      pipeline.catchUp("--from-table");

      assertThat(pipeline.cells("id v")).containsExactly("1 made again", "2 second");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aTombstoneAloneEndsAnIntervalUnlessItsRowWasMadeAgainBeforeItWasSent() {
    try (TestPipeline pipeline =
        mirror(1).without("upsert").with("job", "history").with("history", "{key: id}")) {
      sendKeyed(pipeline, 1, change(1, 1, 1, 1, "first"));
      sendKeyed(pipeline, 2, change(1, 2, 2, 2, "first"), null);
      sendKeyed(pipeline, 1, new String[] {null});
      pipeline.catchUp();
      sendKeyed(pipeline, 1, change(1, 4, 4, 1, "made again"));
      pipeline.catchUp();

      assertThat(pipeline.cells("id v is_current"))
          .containsExactly("1 first false", "1 made again true", "2 first false");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aKeyThatMovesToAnotherPartitionAfterAFailOverGoesOn() {
    try (TestPipeline pipeline = mirror(2)) {
      pipeline.send(
          0, change(1, 900, 1, 1, "old"), change(2, 5, 2, 1, "new"), change(2, 6, 2, 2, "new"));
      pipeline.send(1, change(1, 3, 1, 3, "old"));
      pipeline.catchUp("--parallelism", 2);
      try (BackgroundCommand run = pipeline.start("--parallelism", 2);
          Topics topics = new Topics(BROKER.kafka())) {
        // This partition's positions never fall, and the next has had none.
        pipeline.send(1, change(2, 7, 3, 1, "moved"));
        pipeline.awaitRead(run, 5);
        topics.grow(pipeline.name(), 3);
      }
      pipeline.command("produce", envelope(2, change(2, 8, 4, 2, "moved")), "--envelope").exits(0);
      pipeline.catchUp();

      assertThat(pipeline.cells("id v")).containsExactly("1 moved", "2 moved", "3 old");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aNewConnectorWithANewTopicTakesOverAtLowerPositions() {
    try (TestPipeline pipeline = mirror(1)) {
      pipeline.send(0, change(1, 900, 1, 1, "old"));
      pipeline.catchUp();
      String successor = BROKER.newTopic(1, Map.of());
      pipeline.send(
          List.of(new ProducerRecord<>(successor, change(2, 5, 2, 1, "new").getBytes(UTF_8))));

      pipeline.withSource("topics", "[" + successor + "]").catchUp();

      assertThat(pipeline.cells("id v")).containsExactly("1 new");
    }
  }

  @Test
  void aBackfillsChangesFallOnTheirSideOfAFailOver() throws IOException {
    try (TestPipeline pipeline = mirror(1)) {
      pipeline.send(
          0, change(1, 900, 1, 1, "old"), change(2, 5, 10, 2, "new"), change(2, 7, 12, 3, "new"));
      pipeline.catchUp();
      Path archive =
          Files.write(
              directory.resolve("archive.jsonl"),
              List.of(change(1, 901, 2, 2, "archived"), change(2, 6, 11, 1, "archived")));

      pipeline.command("backfill", "--source-file", archive).exits(0);

      assertThat(pipeline.cells("id v")).containsExactly("1 archived", "2 new", "3 new");
    }
  }

  private TestPipeline mirror(int partitions) {
    return new TestPipeline(BROKER, directory, partitions)
        .withSource("format", "debezium-json")
        .with("columns", "{id: int, v: string}")
        .without("event-time")
        .with("upsert", "{key: id}");
  }

  private Path envelope(int partition, String value) {
    try {
      return Files.writeString(
          directory.resolve("envelope.jsonl"),
          "{\"partition\":%d,\"value\":%s}".formatted(partition, Json.text(value)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void sendKeyed(TestPipeline pipeline, int id, @Nullable String... values) {
    for (String value : values) {
      pipeline.send(
          List.of(
              new ProducerRecord<>(
                  pipeline.name(),
                  ("{\"id\":" + id + "}").getBytes(UTF_8),
                  value == null ? null : value.getBytes(UTF_8))));
    }
  }

  /** An update, or for no value a delete. */
  private static String change(int server, int file, int second, int id, @Nullable String value) {
    String images =
        value == null
            ? "'op':'d','before':{'id':%d}".formatted(id)
            : "'op':'u','after':{'id':%d,'v':'%s'}".formatted(id, value);
    return "{%s,'source':{'connector':'mysql','server_id':%d,'file':'bin.%06d','pos':4,'row':0,'ts_ms':%d}}"
        .formatted(images, server, file, START + 1000L * second)
        .replace('\'', '"');
  }
}
