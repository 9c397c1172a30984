package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class RestateTest {
  private static final String COUNTING =
      "window: %s, aggregates: {sales: count(), total: max(amount)}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void aRestatedRangeIsTheBatchAnswerAndOtherWindowsKeepTheirRows(long seed) {
    Shape shape = Shape.number(seed, new Random(seed));
    pipeline =
        Rollups.ofSales(
            new TestPipeline(BROKER, directory, 1),
            "window: %s, aggregates: {sales: count(), least: max(amount)}".formatted(shape.yaml()));
    RandomSales sales = new RandomSales(pipeline, 1, shape, seed);
    IntStream.range(0, 3).forEach(batch -> sales.sendBatch());
    pipeline.catchUp("--drain");
    // So that some rows already have the version of the events table as it is.
    Rollups.catchUp(pipeline, "repair");
    Instant from = shape.landmark().minus(shape.step().multipliedBy(3).dividedBy(2));
    Instant to = shape.landmark().plus(shape.step().multipliedBy(3));
    Predicate<String> overlaps =
        row ->
            Instant.parse(row.split(" ", -1)[0]).isBefore(to)
                && Instant.parse(row.split(" ", -1)[1]).isAfter(from);
    String[] old = {"window_start", "window_end", "city", "sales", "least", "_repair"};
    List<String> outside = Rows.of(pipeline, old).stream().filter(overlaps.negate()).toList();

    Rollups.ofSales(
        pipeline, "window: %s, aggregates: %s".formatted(shape.yaml(), Batch.AGGREGATES));
    assertThat(pipeline.tryToCatchUp("--from-table").exits(1).err())
        .contains("least=max(amount) is now least=min(amount)");
    pipeline.command("restate", "--from", from, "--to", to).exits(0);

    assertThat(Rows.of(pipeline, Batch.COLUMNS))
        .filteredOn(overlaps)
        .isNotEmpty()
        .isEqualTo(Batch.rows(sales.sent(), shape).stream().filter(overlaps).toList());
    assertThat(Rows.of(pipeline, old))
        .filteredOn(overlaps.negate())
        .isNotEmpty()
        .isEqualTo(outside);
  }

  @Test
  void itRunsBesideTheLiveJobWhichGoesOnWithTheNewAggregates() {
    counting("{tumbling: 1h}");
    pipeline.send(0, sale("09:10", 1), sale("09:20", 2), sale("10:10", 4));
    pipeline.catchUp();
    Rollups.ofSales(
        pipeline, "window: {tumbling: 1h}, aggregates: {sales: count(), sum: sum(amount)}");
    assertThat(
            pipeline.command("restate", "--from", at("00:00"), "--to", at("00:01")).exits(0).err())
        .contains("resumes from the table");

    try (BackgroundCommand live = pipeline.start()) {
      pipeline.send(0, sale("10:20", 8));
      pipeline.awaitRead(live, 4);
      assertThat(
              pipeline
                  .command("restate", "--from", at("00:00"), "--to", at("23:00"))
                  .exits(0)
                  .out())
          .contains("have not closed");
      assertThat(Rows.of(pipeline, "sales", "sum")).containsExactly("2 3");
      pipeline.send(0, sale("10:30", 16), sale("11:00", 0));
      pipeline.awaitRead(live, 6);
      live.stop().exits(0);
    }
    assertThat(Rows.of(pipeline, "sales", "sum")).containsExactly("2 3", "3 28");
    pipeline.command("restate", "--from", at("10:00"), "--to", at("09:00")).exits(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{tumbling: 1h}", "{session: 25m}"})
  void aBackfillRecomputesClosedWindowsAndLeavesOpenOnesToRepair(String window) throws IOException {
    counting(window);
    pipeline.send(0, sale("08:00", 1), sale("08:40", 1), sale("10:10", 1));
    pipeline.catchUp();
    assertThat(backfill(sale("06:00", 2), sale("08:20", 3), sale("10:05", 4)).err())
        .contains("have not closed");
    assertThat(Rows.of(pipeline, "sales", "total")).containsExactly("1 2", "3 3");
    assertThat(pipeline.status().required("watermark").asText()).isEqualTo(at("10:10"));

    pipeline.catchUp("--drain");
    assertThat(pipeline.command("wait", "--until", at("10:30"), "--timeout", "0s").exits(1).err())
        .contains("backfilled");
    pipeline.command("audit").exits(0);
    Rollups.catchUp(pipeline, "repair");

    assertThat(Rows.of(pipeline, "sales", "total")).containsExactly("1 2", "2 4", "3 3");
    pipeline.command("wait", "--until", at("10:30"), "--timeout", "0s").exits(0);
    assertThat(pipeline.command("audit").exits(0).lines().get(0)).endsWith(": 3 correct");
  }

  @Test
  void anAggregateMayChangeToAWiderOrANarrowerTypeButNoOther() {
    counting("{tumbling: 1h}");
    pipeline.send(0, sale("09:10", 1), sale("09:20", 2), sale("10:10", 4));
    pipeline.catchUp();
    restateAs("sum").exits(0);
    assertThat(Rows.of(pipeline, "total")).containsExactly("3");
    assertThat(restateAs("count").exits(1).err()).contains("column total is decimal");

    restateAs("min").exits(0);
    pipeline.catchUp("--drain");
    assertThat(Rows.of(pipeline, "total")).containsExactly("1", "4");
    pipeline.command("audit").exits(0);
  }

  @Test
  void aRepairJobWithTheOldAggregatesStopsRatherThanUndoIt() {
    counting("{tumbling: 1h}");
    pipeline.send(0, sale("09:10", 1), sale("09:20", 2), sale("10:10", 4));
    pipeline.catchUp();
    try (BackgroundCommand repair = pipeline.cli().start(pipeline.arguments("repair"))) {
      repair.awaitNote("Repairing");
      Rollups.ofSales(pipeline, COUNTING.formatted("{tumbling: 1h}").replace("max", "min"));
      assertThat(
              pipeline
                  .command("restate", "--from", at("00:00"), "--to", at("23:00"))
                  .exits(0)
                  .err())
          .contains("restart the pipeline's jobs");
      pipeline.send(0, sale("09:30", 3));
      pipeline.catchUp();
      assertThat(repair.outcome().exits(1).err()).contains("has been restated");
    }
    Rollups.catchUp(pipeline, "repair");
    assertThat(Rows.of(pipeline, "sales", "total")).containsExactly("3 1");
  }

  @Test
  void theFirstRunTakesABackfillThatCameBeforeIt() throws IOException {
    counting("{tumbling: 1h}");
    backfill(sale("06:00", 2), sale("10:05", 4), sale("12:00", 8));
    pipeline.send(0, sale("10:10", 1));
    pipeline.catchUp();
    pipeline.catchUp("--drain");
    assertThat(Rows.of(pipeline, "sales", "total")).containsExactly("1 2", "1 8", "2 4");
  }

  private void counting(String window) {
    pipeline = Rollups.ofSales(new TestPipeline(BROKER, directory, 1), COUNTING.formatted(window));
  }

  private Outcome restateAs(String function) {
    return Rollups.ofSales(pipeline, COUNTING.formatted("{tumbling: 1h}").replace("max", function))
        .command("restate", "--from", at("00:00"), "--to", at("23:00"));
  }

  private Outcome backfill(String... sales) throws IOException {
    return pipeline
        .command(
            "backfill",
            "--source-file",
            Files.write(directory.resolve("old.jsonl"), List.of(sales)))
        .exits(0);
  }

  private static String sale(String time, int amount) {
    return Json.text(Map.of("city", "Oslo", "amount", amount, "at", at(time)));
  }

  private static String at(String time) {
    return "2020-03-02T" + time + ":00Z";
  }
}
