package io.tidewater.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Flink SQL into a Paimon table with a primary key and a sequence field. */
record Paimon(String script) implements Contender {
  private static final Path JAR = Bench.file("target/paimon/paimon-flink-2.1.jar");

  static boolean isAtHand() {
    return Files.exists(JAR);
  }

  @Override
  public String name() {
    return "Paimon";
  }

  @Override
  public boolean writesIceberg() {
    return false;
  }

  @Override
  public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
    try (Lake lake = new Lake(folder)) {
      lake.create(Settings.TABLE, oracle.columns(), List.of(), null);
    }
    Child job = Stock.runToEnd(bench, folder, events, List.of(JAR), script);
    Stock.runToEnd(bench, folder, events, List.of(JAR), "paimon-copy");
    return new Finish(job.startedAt, lastWrite(folder), job.usage());
  }

  private static long lastWrite(Path folder) throws IOException {
    long last = 0;
    try (var snapshots =
        Files.newDirectoryStream(
            folder.resolve("paimon/default.db/result/snapshot"), "snapshot-*")) {
      for (Path file : snapshots) {
        JsonNode snapshot = new ObjectMapper().readTree(file.toFile());
        if (snapshot.path("commitKind").asText().equals("APPEND")
            && snapshot.path("deltaRecordCount").asLong() > 0) {
          last = Math.max(last, snapshot.path("timeMillis").asLong());
        }
      }
    }
    return last;
  }
}
