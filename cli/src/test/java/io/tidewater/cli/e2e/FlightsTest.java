package io.tidewater.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real flights, most of them out of order. The file is not part of the project. */
@Tag("slow")
class FlightsTest {
  private static final Path FLIGHTS =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"), "flights.jsonl");

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @BeforeEach
  void needsTheFile() {
    assumeTrue(
        Files.isRegularFile(FLIGHTS), "Set TIDEWATER_DATA to the folder with flights.jsonl.");
  }

  @Test
  void aFileSentTwiceIsIngestedOnce() {
    try (TestPipeline pipeline = flights().appending().with("ingest", "{dedupe-by: [flight_id]}")) {
      runOnFile(pipeline);
      runOnFile(pipeline);

      assertThat(pipeline.count("read")).isEqualTo(2 * 9_746);
      assertTotals(pipeline, 9_746, 7_807_378, 0);
    }
  }

  @ParameterizedTest(name = "by {0}")
  @CsvSource({"origin, 281, 143518, 0", "aircraft, 3526, 3147158, 62"})
  void anUpsertKeepsTheLastFlight(String key, int rows, long miles, int dead) {
    try (TestPipeline pipeline = flights()) {
      runOnFile(
          pipeline.with(
              "upsert", "{key: [%s], order-by: [departed_at, flight_id]}".formatted(key)));

      assertTotals(pipeline, rows, miles, dead);
    }
  }

  private TestPipeline flights() {
    return new TestPipeline(BROKER, directory, BROKER.newName())
        .with(
            "columns",
            "{flight_id: string, aircraft: string, origin: {type: string, from: route.origin},"
                + " route: {struct: {origin: string, destination: string, miles: int}},"
                + " departed_at: timestamptz, arrival_delay: int, cancelled: boolean}")
        .with("event-time", "{column: departed_at}")
        .withTable("partition-by: day(departed_at)");
  }

  private static void runOnFile(TestPipeline pipeline) {
    pipeline.catchUp("--input", FLIGHTS, "--partitions", 4, "--parallelism", 2);
  }

  private static void assertTotals(TestPipeline pipeline, int rows, long miles, int dead) {
    List<JsonNode> scanned = pipeline.rows();
    assertThat(scanned.size()).isEqualTo(rows);
    assertThat(scanned.stream().mapToLong(row -> row.at("/route/miles").asLong()).sum())
        .isEqualTo(miles);
    assertThat(pipeline.count("dead")).isEqualTo(dead);
    assertThat(pipeline.deadLetters()).hasSize(dead);
  }
}
