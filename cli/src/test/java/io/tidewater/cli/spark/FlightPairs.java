package io.tidewater.cli.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Pairs each real flight with the same aircraft's flights of the next six hours. */
final class FlightPairs {
  private static final Path FLIGHTS =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"), "flights.jsonl");

  /** Flink and Spark both take this. */
  private static final String QUERY =
      "SELECT a.flight_id, b.flight_id AS next_id FROM %1$s a JOIN %1$s b ON a.aircraft = b.aircraft"
          + " AND b.departed_at > a.departed_at AND b.departed_at <= a.departed_at + INTERVAL '6' HOUR";

  private static final int RUNS = 3;
  private static final int ONE_VERY_LATE_IN = 25;

  private FlightPairs() {}

  /** The file is not part of the project. */
  static void assumeData() {
    assumeTrue(
        Files.isRegularFile(FLIGHTS), "Set TIDEWATER_DATA to the folder with flights.jsonl.");
  }

  /** Spark reads the file itself. */
  static List<String> bySpark(Spark spark) throws IOException {
    String flights =
        "(SELECT flight_id, aircraft, to_timestamp(departed_at) AS departed_at FROM json.`%s`)"
            .formatted(FLIGHTS.toAbsolutePath().normalize());
    return pairs(spark.sql(QUERY.formatted(flights)).stream());
  }

  /** The flights go through Kafka into a table, and the view catches up after each share. */
  static List<String> byView(TestBroker broker, Path directory) throws IOException {
    Path view =
        Files.writeString(
            directory.resolve("pairs.yaml"),
            "{name: pairs, job: view, table: {name: shop.pairs}, view: {query: %s}}"
                .formatted(Json.text(QUERY.formatted("shop.flights"))));
    try (var flights =
            new TestPipeline(broker, directory, 1)
                .appending()
                .with("columns", "{flight_id: string, aircraft: string, departed_at: timestamptz}")
                .with("event-time", "{column: departed_at, out-of-orderness: 20m}")
                .with("table", "{name: shop.flights}");
        BackgroundCommand ingest = flights.start()) {
      int sent = 0;
      for (List<String> share : shares(Files.readAllLines(FLIGHTS))) {
        flights.send(0, share.toArray(String[]::new));
        flights.awaitRead(ingest, sent + share.size());
        String notes = flights.cli().run("run", view, "--until-caught-up").exits(0).err();
        assertThat(notes.contains("afresh")).as(notes).isEqualTo(sent == 0);
        sent += share.size();
      }
      return pairs(flights.cli().run("scan", view).exits(0).lines().stream().map(Json::parse));
    }
  }

  /** In the file's order, except that some flights come only at the very end. */
  private static List<List<String>> shares(List<String> lines) {
    List<List<String>> shares = Stream.<List<String>>generate(ArrayList::new).limit(RUNS).toList();
    List<String> late = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      (i % ONE_VERY_LATE_IN == 0 ? late : shares.get(i * RUNS / lines.size())).add(lines.get(i));
    }
    shares.get(RUNS - 1).addAll(late);
    return shares;
  }

  private static List<String> pairs(Stream<JsonNode> rows) {
    return rows.map(
            row -> row.required("flight_id").asText() + " " + row.required("next_id").asText())
        .sorted()
        .toList();
  }
}
