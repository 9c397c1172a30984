package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ChangeLogTest {
  private static final String MARKER = "__debezium_unavailable_value";
  private static final Instant START = Instant.parse("2026-03-02T09:00:00Z");
  private static final Instant FAIL_OVER = START.plusSeconds(60);

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aTruncateStopsTheJobUntilItIsAppliedAndThenKeepsOlderChangesOut() {
    try (TestPipeline pipeline = mirror()) {
      pipeline.send(
          0,
          write("c", 8, 1, "oslo", "old"),
          change("t", 20, START, "null", "null"),
          write("c", 21, 2, "oslo", "new"));
      assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("source.on-truncate");

      pipeline.withSource("on-truncate", "apply").catchUp();
      assertThat(rows(pipeline)).containsExactly("2 oslo new");

      pipeline.send(
          1,
          write("c", 9, 3, "rome", "old"),
          write("u", 10, 1, "rome", "old"),
          write("c", 100, 4, "rome", "new"));
      pipeline.catchUp();
      assertThat(rows(pipeline)).containsExactlyInAnyOrder("2 oslo new", "4 rome new");
    }
  }

  @Test
  void whatAChangeLeavesOutIsFoundInTheBatchOrTheTable() {
    try (TestPipeline pipeline = mirror().withTable("partition-by: city")) {
      pipeline.send(
          0,
          write("c", 1, 1, "oslo", "in the batch"),
          write("u", 2, 1, "rome", MARKER),
          write("c", 3, 2, "oslo", "in the table"),
          write("c", 4, 3, "oslo", "to be deleted"));
      try (BackgroundCommand run = pipeline.start()) {
        pipeline.awaitRead(run, 4);
        pipeline.send(
            0,
            write("u", 5, 2, "rome", MARKER),
            write("u", 6, 2, "bern", MARKER),
            change("d", 7, START, "{'id':3,'city':null,'body':null}", "null"),
            change("u", 8, START, row(4, "oslo", "in before"), row(4, "rome", MARKER)),
            write("u", 9, 5, "oslo", MARKER));
        pipeline.awaitRead(run, 9);
      }

      assertThat(rows(pipeline))
          .containsExactlyInAnyOrder(
              "1 rome in the batch", "2 bern in the table", "4 rome in before");
      assertThat(pipeline.deadLetters())
          .singleElement()
          .satisfies(
              letter -> {
                assertThat(letter.path("offset").asInt()).isEqualTo(8);
                assertThat(letter.path("reason").asText()).contains("REPLICA IDENTITY FULL");
              });
      assertThat(pipeline.count("dead")).isEqualTo(1);
    }
  }

  @Test
  void aDeclaredLogRestartAgreesWithOneThatWasFound() {
    Instant later = FAIL_OVER.plusSeconds(1);
    try (TestPipeline pipeline = mirror()) {
      pipeline.send(
          0,
          write("c", 900, 1, "oslo", "old log"),
          write("c", 901, 2, "oslo", "old log"),
          change("u", 5, FAIL_OVER, "null", row(1, "oslo", "new log")));
      pipeline.catchUp();
      assertThat(rows(pipeline)).containsExactlyInAnyOrder("1 oslo new log", "2 oslo old log");

      pipeline.send(
          0,
          change("r", 6, later, "null", row(1, "oslo", "new log")),
          change("u", 7, later, "null", row(2, "oslo", "new log")),
          write("u", 902, 2, "oslo", "old log"));
      pipeline.withSource("log-restarts", "[" + FAIL_OVER + "]").catchUp();
      assertThat(rows(pipeline)).containsExactlyInAnyOrder("1 oslo new log", "2 oslo new log");
    }
  }

  private TestPipeline mirror() {
    return new TestPipeline(BROKER, directory, 2)
        .withSource("format", "debezium-json")
        .with("columns", "{id: int, city: string, body: string}")
        .without("event-time")
        .with("upsert", "{key: id}");
  }

  private static List<String> rows(TestPipeline pipeline) {
    return pipeline.rows().stream()
        .map(
            row ->
                row.get("id") + " " + row.path("city").asText() + " " + row.path("body").asText())
        .toList();
  }

  private static String write(String op, long lsn, int id, String city, String body) {
    return change(op, lsn, START, "null", row(id, city, body));
  }

  private static String row(int id, String city, String body) {
    return "{'id':%d,'city':'%s','body':'%s'}".formatted(id, city, body);
  }

  private static String change(String op, long lsn, Instant at, String before, String after) {
    return "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':%d},'before':%s,'after':%s}"
        .formatted(op, lsn, at.toEpochMilli(), before, after)
        .replace('\'', '"');
  }
}
