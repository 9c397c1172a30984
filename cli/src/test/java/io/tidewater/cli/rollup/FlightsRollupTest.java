package io.tidewater.cli.rollup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real flights, most of them out of order. The file is not part of the project. */
@Tag("slow")
class FlightsRollupTest {
  private static final Path FLIGHTS =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"), "flights.jsonl");

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @ParameterizedTest(name = "windows of {0}")
  @CsvSource({"1h, HOURS, 4527", "1d, DAYS, 434"})
  void everyRowIsTheBatchAnswer(String size, ChronoUnit unit, int rows) throws IOException {
    assumeTrue(
        Files.isRegularFile(FLIGHTS), "Set TIDEWATER_DATA to the folder with flights.jsonl.");
    try (var pipeline = new TestPipeline(BROKER, directory, BROKER.newName())) {
      pipeline
          .appending()
          .with("job", "rollup")
          .with(
              "columns",
              "{carrier: string, miles: {type: int, from: route.miles}, departed_at: timestamptz}")
          .with("event-time", "{column: departed_at, out-of-orderness: 20m}")
          .with(
              "rollup",
              "{window: {tumbling: %s}, group-by: [carrier],".formatted(size)
                  + " aggregates: {flights: count(), miles: sum(miles)}}");

      pipeline.catchUp("--input", FLIGHTS, "--partitions", 4, "--parallelism", 2, "--drain");
      Rollups.catchUp(pipeline, "repair");

      assertThat(Rows.of(pipeline, "window_start", "window_end", "carrier", "flights", "miles"))
          .hasSize(rows)
          .isEqualTo(batchAnswer(unit));
      assertThat(sum(pipeline, "flights")).isEqualTo(9_746);
      assertThat(sum(pipeline, "miles")).isEqualTo(7_807_378);
      assertThat(Rollups.backlog(pipeline)).isZero();
    }
  }

  private static List<String> batchAnswer(ChronoUnit unit) throws IOException {
    return Files.readAllLines(FLIGHTS).stream()
        .map(Json::parse)
        .collect(
            groupingBy(
                flight -> keyOf(flight, unit),
                summarizingLong(flight -> flight.at("/route/miles").asLong())))
        .entrySet()
        .stream()
        .map(row -> Rows.line(row.getKey(), row.getValue().getCount(), row.getValue().getSum()))
        .sorted()
        .toList();
  }

  private static String keyOf(JsonNode flight, ChronoUnit unit) {
    Instant start = Instant.parse(flight.required("departed_at").asText()).truncatedTo(unit);
    return Rows.line(start, start.plus(1, unit), flight.required("carrier").asText());
  }

  private static long sum(TestPipeline pipeline, String column) {
    return pipeline.rows().stream().mapToLong(row -> row.required(column).asLong()).sum();
  }
}
